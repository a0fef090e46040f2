// Arithmetic on sizes and counts.
#pragma once

#include "base/portable.h"

typedef __int128 int128;
typedef unsigned __int128 uint128;

PORTABLE uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

PORTABLE uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

PORTABLE uint64_t divide_up(uint64_t count, uint64_t step)
{
    return count / step + (count % step != 0);
}

PORTABLE uint64_t round_up(uint64_t count, uint64_t step)
{
    return divide_up(count, step) * step;
}
