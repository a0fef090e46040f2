// Addresses are integers here, since they may lie past the data: nothing faults.
#pragma once

#include "base/portable.h"

#define PREFETCH_DISTANCE 8192

PORTABLE uintptr_t ahead_of(const void *bytes)
{
    return (uintptr_t)bytes + PREFETCH_DISTANCE;
}

// Into the second-level cache, which has more room for loads in flight than the first.
PORTABLE void prefetch_line(uintptr_t address)
{
    __builtin_prefetch((const void *)address, 0, 2); // NOLINT(performance-no-int-to-ptr)
}
