// What a typed template knows of the type that it is being compiled for.
#pragma once

#include "common/number.h"
#include "cpu/isa.h"

#define DTYPE JOIN(DTYPE, TYPE)

#if defined(TYPE_BOOL) || defined(TYPE_I8) || defined(TYPE_U8)
#define ELEMENT_BITS 8
#elif defined(TYPE_I16) || defined(TYPE_U16) || defined(TYPE_F16) || defined(TYPE_BF16)
#define ELEMENT_BITS 16
#elif defined(TYPE_I32) || defined(TYPE_U32) || defined(TYPE_F32)
#define ELEMENT_BITS 32
#else
#define ELEMENT_BITS 64
#endif

#if defined(TYPE_F16)
#define INFINITY_BITS 0x7c00
#elif defined(TYPE_BF16)
#define INFINITY_BITS 0x7f80
#elif defined(TYPE_F32)
#define INFINITY_BITS 0x7f800000
#elif defined(TYPE_F64)
#define INFINITY_BITS 0x7ff0000000000000
#endif

#define SIZED_EXPANDED(prefix, bits, suffix) prefix##bits##suffix
#define SIZED(prefix, bits, suffix) SIZED_EXPANDED(prefix, bits, suffix)
typedef SIZED(int, ELEMENT_BITS, _t) signed_bits;
typedef SIZED(uint, ELEMENT_BITS, _t) unsigned_bits;
#define SIGNED_MAX SIZED(INT, ELEMENT_BITS, _MAX)
#define SIGNED_MIN SIZED(INT, ELEMENT_BITS, _MIN)

// Kernels hold elements as integers of the same width, at any address; a float is its bits.
#if defined(TYPE_BOOL) || defined(TYPE_U8) || defined(TYPE_U16) || defined(TYPE_U32) || defined(TYPE_U64)
#define ELEMENT_IS_SIGNED 0
typedef unsigned_bits __attribute__((may_alias, aligned(1))) element;
#else
#define ELEMENT_IS_SIGNED 1
typedef signed_bits __attribute__((may_alias, aligned(1))) element;
#endif

#ifdef INFINITY_BITS
#define ELEMENT_IS_FLOAT 1

PORTABLE signed_bits element_magnitude(element x)
{
    return (signed_bits)(x & SIGNED_MAX);
}

PORTABLE bool element_is_nan(element x)
{
    return element_magnitude(x) > INFINITY_BITS;
}

// All ones for a NaN. By shifting, since the compiler turns a chain of conditions into branches.
PORTABLE signed_bits element_nan_mask(element x)
{
    return (signed_bits)((signed_bits)(INFINITY_BITS - element_magnitude(x)) >> (ELEMENT_BITS - 1));
}

PORTABLE bool element_is_finite(element x)
{
    return element_magnitude(x) < INFINITY_BITS;
}

// Ordered as the values are, with one key for both zeros.
PORTABLE signed_bits element_key(element x)
{
    signed_bits sign = (signed_bits)(x >> (ELEMENT_BITS - 1));
    return (signed_bits)((element_magnitude(x) ^ sign) - sign);
}
#else
#define ELEMENT_IS_FLOAT 0

PORTABLE bool element_is_nan(element)
{
    return false;
}

PORTABLE signed_bits element_nan_mask(element x)
{
    return element_is_nan(x);
}

PORTABLE bool element_is_finite(element)
{
    return true;
}

PORTABLE signed_bits element_key(element x)
{
    if (DTYPE == DTYPE_BOOL)
        return (signed_bits)(x != 0);
    return (signed_bits)(ELEMENT_IS_SIGNED ? x : x ^ (element)SIGNED_MIN);
}
#endif

// The nearest double, which is exact but for 64-bit integers.
PORTABLE double element_value(element x)
{
#if defined(TYPE_BOOL)
    return x != 0;
#elif defined(TYPE_F16)
    return float_from_f16((uint16_t)x);
#elif defined(TYPE_BF16)
    return float_from_bf16((uint16_t)x);
#elif defined(TYPE_F32)
    return float_from_bits((uint32_t)x);
#elif defined(TYPE_F64)
    return double_from_bits((uint64_t)x);
#else
    return (double)x;
#endif
}

PORTABLE struct number element_number(element x)
{
#if defined(TYPE_I64)
    return number_from_int64(x);
#elif defined(TYPE_U64)
    return number_from_uint64(x);
#else
    return number_from_double(element_value(x));
#endif
}
