// The widest vector of doubles that a template's instruction set has, and what C's operators cannot say.
#pragma once

#include "cpu/lu.h"

#define LANES (VECTOR_BYTES / sizeof(double))
#ifdef __AVX2__
#include <immintrin.h>
#endif

#define LINE ((size_t)8) // doubles in a cache line
#define ROW_VECTORS (STRIP / LANES)
#define UNROLLED _Pragma("GCC unroll 24")

typedef double vector __attribute__((vector_size(LANES * sizeof(double))));
typedef int64_t integers __attribute__((vector_size(sizeof(vector))));
typedef double unaligned_vector __attribute__((vector_size(sizeof(vector)), aligned(sizeof(double))));

PORTABLE vector load(const double *at)
{
    return *(const unaligned_vector *)at;
}

PORTABLE void store(double *at, vector values)
{
    *(unaligned_vector *)at = values;
}

PORTABLE vector broadcast(double value)
{
    return value - (vector){};
}

PORTABLE vector magnitudes(vector values)
{
    return (vector)((integers)values & INT64_MAX);
}

// c - a * b, rounded once.
PORTABLE vector minus_product(vector c, vector a, vector b)
{
#if defined(__AVX512F__)
    return _mm512_fnmadd_pd(a, b, c);
#elif defined(__AVX2__)
    return _mm256_fnmadd_pd(a, b, c);
#else
    return (vector){fma(-a[0], b[0], c[0]), fma(-a[1], b[1], c[1])};
#endif
}

// The lanes of a and b in turn: their lower halves, then their upper halves.
PORTABLE void interleave(vector a, vector b, vector *out)
{
#if defined(__AVX512F__)
    out[0] = _mm512_permutex2var_pd(a, (__m512i){0, 8, 1, 9, 2, 10, 3, 11}, b);
    out[1] = _mm512_permutex2var_pd(a, (__m512i){4, 12, 5, 13, 6, 14, 7, 15}, b);
#elif defined(__AVX2__)
    out[0] = _mm256_permute2f128_pd(_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b), 0x20);
    out[1] = _mm256_permute2f128_pd(_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b), 0x31);
#else
    out[0] = (vector){a[0], b[0]};
    out[1] = (vector){a[1], b[1]};
#endif
}

// Of LANES lines of LANES doubles.
PORTABLE void transpose_vectors(const double *from, size_t from_stride, double *to, size_t to_stride)
{
    vector lines[LANES];
    UNROLLED
    for (size_t i = 0; i < LANES; i++)
        lines[i] = load(from + i * from_stride);
    UNROLLED
    for (int round = 0; round < __builtin_ctz(LANES); round++) {
        vector mixed[LANES];
        UNROLLED
        for (size_t i = 0; i < LANES / 2; i++)
            interleave(lines[i], lines[i + LANES / 2], mixed + 2 * i);
        UNROLLED
        for (size_t i = 0; i < LANES; i++)
            lines[i] = mixed[i];
    }
    UNROLLED
    for (size_t i = 0; i < LANES; i++)
        store(to + i * to_stride, lines[i]);
}
