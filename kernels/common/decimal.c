#include "common/decimal.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// No number halfway between two doubles has more significant digits.
#define DECIDING_DIGITS 768

// Spelled again without a point, so that the locale has no say.
static double round_slowly(const struct decimal *decimal)
{
    char spelled[DECIDING_DIGITS + 32];
    size_t kept = 0;
    int64_t exponent = decimal->exponent;
    bool has_more = false;
    for (const char *at = decimal->first; at < decimal->last; at++) {
        if (!is_digit(*at) || (!kept && *at == '0'))
            continue;
        if (kept < DECIDING_DIGITS) {
            spelled[kept++] = *at;
        } else {
            exponent++;
            has_more |= *at != '0';
        }
    }
    snprintf(spelled + kept, sizeof spelled - kept, "%de%" PRId64, has_more, exponent - 1);
    return strtod(spelled, nullptr);
}

enum decimal_kind decimal_read(const char *text, size_t size, char point, struct number *number)
{
    enum decimal_kind kind = decimal_parse(text, size, point, powers_of_ten, number);
    if (kind != DECIMAL_UNDECIDED)
        return kind;
    struct decimal decimal;
    decimal_scan(text, size, point, &decimal);
    double magnitude = round_slowly(&decimal);
    *number = number_from_double(decimal.negative ? -magnitude : magnitude);
    return decimal.is_integer ? DECIMAL_LONG_INTEGER : DECIMAL_FLOAT;
}
