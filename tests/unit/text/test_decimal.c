#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "../support/support.h"
#include "base/memory.h"
#include "common/decimal.h"

static enum decimal_kind read_text(const char *text, struct number *number)
{
    return decimal_read(text, strlen(text), '.', number);
}

static void expect_as_strtod(const char *text)
{
    struct number number;
    if (read_text(text, &number) == DECIMAL_NONE ||
        double_bits(number.value) != double_bits(strtod(text, nullptr)))
        cr_assert_fail("%s gave %a", text, number.value);
}

static double random_double(uint64_t *seed)
{
    uint64_t bits = random_below(seed, double_bits(DBL_MAX));
    return double_from_bits(random_below(seed, 8) ? bits : bits >> random_below(seed, 64));
}

Test(decimal, printed_doubles_round_as_strtod)
{
    uint64_t seed = 1;
    char text[64];
    for (int i = 0; i < 200000; i++) {
        snprintf(text, sizeof text, "%.*e", i % 26, (i % 3 ? 1 : -1) * random_double(&seed));
        expect_as_strtod(text);
    }
}

Test(decimal, random_digits_round_as_strtod)
{
    uint64_t seed = 2;
    char text[64];
    for (int i = 0; i < 400000; i++) {
        int exponent = i % 2 ? (int)random_below(&seed, 700) - 360 : (int)random_below(&seed, 36) - 6;
        unsigned long long digits = random_bits(&seed) >> random_below(&seed, i % 4 ? 14 : 64);
        snprintf(text, sizeof text, "%llue%d", digits, exponent);
        expect_as_strtod(text);
    }
}

Test(decimal, halfway_cases_of_800_digits_round_as_strtod)
{
    uint64_t seed = 3;
    char text[900];
    for (int i = 0; i < 4000; i++) {
        double below = random_double(&seed);
        snprintf(text, sizeof text, "%.800Le", ((long double)below + nextafter(below, INFINITY)) / 2);
        expect_as_strtod(text);
        text[801] = '1';
        expect_as_strtod(text);
        memmove(text + 20 + i % 40, text + 802, strlen(text + 802) + 1);
        expect_as_strtod(text);
    }
}

Test(decimal, edges_round_as_strtod)
{
    static const char *const edges[] = {
        "0.0",
        "-0.0",
        "1e23",
        "9007199254740993.0",
        "9007199254740993e0",
        "9007199254740995e0",
        ".5",
        "5.",
        "4503599627370496.5",
        "4503599627370497.5",
        "2.4703282292062327e-324",
        "2.4703282292062328e-324",
        "2.2250738585072011e-308",
        "2.2250738585072014e-308",
        "1.7976931348623158e308",
        "1.7976931348623159e308",
        "1e309",
        "1e-400",
        "0e999",
        "1e99999999999999999999",
        "1e-99999999999999999999",
        "-Infinity",
        "+inf",
        "0.000000000000000000000000000000001",
        "18446744073709551616",
        "-9223372036854775809",
    };
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        expect_as_strtod(edges[i]);
}

Test(decimal, integers_within_64_bits_are_exact)
{
    static const struct {
        const char *text;
        int128 value;
    } cases[] = {
        {"010", 10},
        {"-0", 0},
        {"+7", 7},
        {"9007199254740993", 9007199254740993},
        {"-9223372036854775808", INT64_MIN},
        {"18446744073709551615", UINT64_MAX},
        {"0000018446744073709551610", UINT64_MAX - 5},
    };
    struct number number;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert_eq(read_text(cases[i].text, &number), DECIMAL_INTEGER, "%s", cases[i].text);
        cr_assert(number_to_integer(number) == cases[i].value, "%s", cases[i].text);
    }
    cr_assert_eq(read_text("18446744073709551616", &number), DECIMAL_LONG_INTEGER);
    cr_assert_eq(read_text("-9223372036854775809", &number), DECIMAL_LONG_INTEGER);
    cr_assert_eq(read_text("100000000000000000000", &number), DECIMAL_LONG_INTEGER);
}

Test(decimal, reads_commas_and_fortran_exponents)
{
    struct number number;
    cr_assert(decimal_read("1,5D+02", 7, ',', &number) == DECIMAL_FLOAT && number.value == 150);
    cr_assert_eq(decimal_read("1.5", 3, ',', &number), DECIMAL_NONE);
}

Test(decimal, refuses_what_is_no_number)
{
    static const char *const texts[] = {"",    "-",   ".",    "-.",  "e5", "1e",    "1e+", "1.2.3",
                                        "--1", "1 2", "0x10", "1,5", "1f", "infin", "1e5x"};
    struct number number;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        cr_assert_eq(read_text(texts[i], &number), DECIMAL_NONE, "%s", texts[i]);
}
