#include <stdlib.h>

#include "../support/support.h"
#include "output/spell.h"

Test(spell, floats_read_back)
{
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        double value = double_from_bits(random_bits(&seed));
        char text[NUMBER_CHARS];
        size_t size = spell_float(value, text);
        if (size != strlen(text) || !(isnan(value) ? !strcmp(text, "nan") : strtod(text, nullptr) == value))
            cr_assert_fail("%a became %s", value, text);
    }
}

Test(spell, floats_that_are_no_ordinary_number)
{
    const struct {
        double value;
        const char *text;
    } cases[] = {{0.0, "0.0"}, {-0.0, "-0.0"}, {INFINITY, "inf"}, {-INFINITY, "-inf"}, {-NAN, "nan"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[NUMBER_CHARS];
        spell_float(cases[i].value, text);
        cr_assert_str_eq(text, cases[i].text);
    }
}

Test(spell, integers_past_64_bits)
{
    int128 largest = (int128)(~(uint128)0 >> 1);
    const struct {
        int128 value;
        const char *text;
    } cases[] = {
        {INT64_MIN, "-9223372036854775808"},
        {(int128)INT64_MIN - 1, "-9223372036854775809"},
        {(int128)10000000000 * 10000000000, "100000000000000000000"},
        {largest, "170141183460469231731687303715884105727"},
        {-largest - 1, "-170141183460469231731687303715884105728"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[NUMBER_CHARS];
        cr_assert_eq(spell_integer(cases[i].value, text), strlen(cases[i].text));
        cr_assert_str_eq(text, cases[i].text);
    }
}
