// A slow and obvious comparison, in long doubles, that shares no code with the kernels.
#pragma once

#include "common/dtype.h"
#include "compare/options.h"

// A long double holds every value of every type.
struct sample {
    size_t rows, columns;
    enum dtype *dtypes[2];  // of each column
    long double *values[2]; // row-major
};

struct reference_worst {
    long double error; // -1 if there is none
    __int128 exact;    // of two integers
    uint64_t place;
};

struct reference {
    uint64_t hard_mismatches, first_hard, missing[2];
    struct reference_worst worst[3];
    uint64_t *mismatches; // their places; the caller frees them
    size_t mismatch_count;
};

// The nearest value that the type has.
long double nearest_in_type(long double value, enum dtype dtype);
uint64_t bits_in_type(long double value, enum dtype dtype);
long double next_in_type(long double value, enum dtype dtype, int steps);

struct reference compare_slowly(const struct sample *sample, const struct compare_options *options);
