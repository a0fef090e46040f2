// The one order of operations for LU and for all that follows from the factors.
//
// Every sum is a chain: one accumulator that starts from the entry itself and takes its terms one at a time,
// in the order given. Any blocking keeps the bits, as long as no chain is split or permuted and divisions
// stay divisions. The sign of a zero is free, since it changes no other value and zeros are written as +0.
// Once a value overflows, the rest of that result is free too, but something in it must stay non-finite.
//
// Factors. For k ascending: p is the first row i ≥ k with the largest |a[i][k]|; swap rows k and p; unless
// a[k][k] is zero, a[i][k] /= a[k][k] for i > k; a[i][j] = fma(-a[i][k], a[k][j], a[i][j]) for i, j > k.
//
// Survey, before factoring. With s = lu_scale(max|A|), for each column j, from zero and for i ascending:
//     sums[j] += |s * a[i][j]|                                    the 1-norm of s·A is their largest
//     probes[j] = fma(lu_probe(i), s * a[i][j], probes[j])        checks the factors once A is gone
//
// Substitution, in place, for each right-hand side x. The caller permutes the rows. u[i][k] stands for the
// rounded product s * U[i][k]: s is lu_scale() for the condition estimate, which has one right-hand side at a
// time, and 1 otherwise. Each entry takes its terms in the order in which they become known:
//     L    x[i] = fma(-l[i][k], x[k], x[i])   k = 0 … i-1
//     U    x[i] = fma(-u[i][k], x[k], x[i])   k = n-1 … i+1, then x[i] /= u[i][i]
// and for the transposed system, which also has one right-hand side at a time:
//     U^T  x[j] = fma(-u[k][j], x[k], x[j])   k = 0 … j-1, then x[j] /= u[j][j]
//     L^T  x[j] = fma(-l[k][j], x[k], x[j])   k = n-1 … j+1
//
// Residual, from r = b:  r[i] = fma(-a[i][k], x[k], r[i])   k = 0 … n-1
#pragma once

#include "base/portable.h"

// The power of two that brings `largest` into [1, 2), or as near as a double allows.
PORTABLE double lu_scale(double largest)
{
    uint64_t exponent = double_bits(largest) >> 52;
    return exponent >= 2046 ? 0x1p-1023 : double_from_bits((2046 - exponent) << 52);
}

// A fixed vector with no pattern that a matrix is likely to share. Magnitudes lie in [1, 2).
PORTABLE double lu_probe(uint64_t row)
{
    uint64_t bits = (row + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
    return double_from_bits(((bits ^ bits >> 32) & 0x800fffffffffffff) | 0x3ff0000000000000);
}
