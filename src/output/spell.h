// Numbers and names as results show them.
#pragma once

#include "base/escape.h"
#include "base/integers.h"

#ifdef __cplusplus
extern "C" {
#endif

#define NUMBER_CHARS 48

// Each writes at most NUMBER_CHARS bytes, a NUL included, and returns the length.
size_t spell_float(double value, char *out); // as Python's repr
size_t spell_integer(int128 value, char *out);

#ifdef __cplusplus
}
#endif
