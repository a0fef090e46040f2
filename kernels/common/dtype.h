// The element types.
#pragma once

#include "base/portable.h"

// X(suffix, …) for each type, in the order of enum dtype.
// clang-format off
#define FOR_EACH_DTYPE(X, ...) \
    X(BOOL, __VA_ARGS__) X(I8, __VA_ARGS__) X(U8, __VA_ARGS__) X(I16, __VA_ARGS__) X(U16, __VA_ARGS__) \
    X(I32, __VA_ARGS__) X(U32, __VA_ARGS__) X(I64, __VA_ARGS__) X(U64, __VA_ARGS__) \
    X(F16, __VA_ARGS__) X(BF16, __VA_ARGS__) X(F32, __VA_ARGS__) X(F64, __VA_ARGS__)
// clang-format on

enum dtype {
    DTYPE_BOOL, // a byte; any but 0 is 1
    DTYPE_I8,
    DTYPE_U8,
    DTYPE_I16,
    DTYPE_U16,
    DTYPE_I32,
    DTYPE_U32,
    DTYPE_I64,
    DTYPE_U64,
    DTYPE_F16,
    DTYPE_BF16,
    DTYPE_F32,
    DTYPE_F64,
};
#define DTYPE_COUNT (DTYPE_F64 + 1)

PORTABLE bool dtype_is_float(enum dtype dtype)
{
    return dtype >= DTYPE_F16;
}

PORTABLE bool dtype_is_unsigned(enum dtype dtype)
{
    return dtype == DTYPE_BOOL || dtype == DTYPE_U8 || dtype == DTYPE_U16 || dtype == DTYPE_U32 ||
           dtype == DTYPE_U64;
}

PORTABLE size_t dtype_size(enum dtype dtype)
{
    switch (dtype) {
    case DTYPE_BOOL:
    case DTYPE_I8:
    case DTYPE_U8:
        return 1;
    case DTYPE_I16:
    case DTYPE_U16:
    case DTYPE_F16:
    case DTYPE_BF16:
        return 2;
    case DTYPE_I32:
    case DTYPE_U32:
    case DTYPE_F32:
        return 4;
    default:
        return 8;
    }
}

// Without branches or subnormal arithmetic, so that it vectorises and never takes a microcode assist.
PORTABLE float float_from_f16(uint16_t bits)
{
    uint32_t magnitude = bits & 0x7fffU;
    uint32_t normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 224U << 23 : 112U << 23);
    uint32_t subnormal = float_bits((float)(int32_t)magnitude * 0x1p-24F);
    return float_from_bits((magnitude < 0x400 ? subnormal : normal) | (uint32_t)(bits & 0x8000) << 16);
}

PORTABLE float float_from_bf16(uint16_t bits)
{
    return float_from_bits((uint32_t)bits << 16);
}

// The nearest value of a float type (ties to even), as a double.
PORTABLE double round_to_dtype(double value, enum dtype dtype)
{
    if (dtype == DTYPE_F64 || !isfinite(value))
        return value;
    if (dtype == DTYPE_F32)
        return (float)value;
    bool half = dtype == DTYPE_F16;
    if (fabs(value) >= (half ? 0x1.ffep15 : 0x1.ffp127))
        return copysign(INFINITY, value);
    // Adding a number whose last place is the type's last place rounds there.
    double binade = double_from_bits(double_bits(value) & 0x7ff0000000000000);
    double lowest = half ? 0x1p-14 : 0x1p-126;
    double shifter = (binade > lowest ? binade : lowest) * (half ? 0x1p42 : 0x1p45);
    return copysign((fabs(value) + shifter) - shifter, value);
}
