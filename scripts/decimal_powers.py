#!/usr/bin/env python3
"""Prints the C table of powers of ten that kernels/common/decimal.h declares. The build runs it."""

from fractions import Fraction

LOWEST, HIGHEST = -342, 308

print('#include "common/decimal.h"\n')
print(f'_Static_assert(LOWEST_POWER == {LOWEST} && HIGHEST_POWER == {HIGHEST}, "the header differs");\n')
print("const struct power_of_ten powers_of_ten[] = {")
for exponent in range(LOWEST, HIGHEST + 1):
    digits = int(Fraction(10) ** exponent * 2**2000)
    digits >>= digits.bit_length() - 128
    print(f"    {{{digits >> 64:#x}, {digits % 2**64:#x}}},")
print("};")
