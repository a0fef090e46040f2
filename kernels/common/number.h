// One form that holds every value of every type exactly.
#pragma once

#include "base/integers.h"
#include "common/dtype.h"

// The number is value + residue. Only an integer past 2^53 has a residue, and `value` is then its nearest
// double.
struct number {
    double value;
    int16_t residue;
};

PORTABLE struct number number_from_double(double value)
{
    struct number number = {value, 0};
    return number;
}

// high * 2^32 + low
PORTABLE struct number number_from_halves(double high, double low)
{
    double value = high * 0x1p32 + low;
    struct number number = {value, (int16_t)(int32_t)(low - (value - high * 0x1p32))};
    return number;
}

PORTABLE struct number number_from_int64(int64_t integer)
{
    return number_from_halves((double)(int32_t)(integer >> 32), (double)(uint32_t)integer);
}

PORTABLE struct number number_from_uint64(uint64_t integer)
{
    return number_from_halves((double)(uint32_t)(integer >> 32), (double)(uint32_t)integer);
}

// For a number that is an integer within 64 bits.
PORTABLE int128 number_to_integer(struct number number)
{
    return (fabs(number.value) < 0x1p63 ? (int128)(int64_t)number.value : (int128)number.value) +
           number.residue;
}

PORTABLE bool number_less(struct number a, struct number b)
{
    return a.value < b.value || (a.value == b.value && a.residue < b.residue);
}

PORTABLE bool number_equal(struct number a, struct number b)
{
    return a.value == b.value && a.residue == b.residue;
}

// Element `at` of an aligned, native-endian array.
PORTABLE struct number number_load(const void *data, size_t at, enum dtype dtype)
{
    switch (dtype) {
    case DTYPE_BOOL:
        return number_from_double(((const uint8_t *)data)[at] != 0);
    case DTYPE_I8:
        return number_from_double(((const int8_t *)data)[at]);
    case DTYPE_U8:
        return number_from_double(((const uint8_t *)data)[at]);
    case DTYPE_I16:
        return number_from_double(((const int16_t *)data)[at]);
    case DTYPE_U16:
        return number_from_double(((const uint16_t *)data)[at]);
    case DTYPE_I32:
        return number_from_double(((const int32_t *)data)[at]);
    case DTYPE_U32:
        return number_from_double(((const uint32_t *)data)[at]);
    case DTYPE_I64:
        return number_from_int64(((const int64_t *)data)[at]);
    case DTYPE_U64:
        return number_from_uint64(((const uint64_t *)data)[at]);
    case DTYPE_F16:
        return number_from_double(float_from_f16(((const uint16_t *)data)[at]));
    case DTYPE_BF16:
        return number_from_double(float_from_bf16(((const uint16_t *)data)[at]));
    case DTYPE_F32:
        return number_from_double(((const float *)data)[at]);
    default:
        return number_from_double(((const double *)data)[at]);
    }
}
