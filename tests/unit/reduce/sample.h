// Seeded arrays in memory, stored and read in every way that the dense decoder knows.
#pragma once

#include "engine/engine.h"
#include "input/array.h"

enum flavour {
    FLAVOUR_ORDINARY,
    FLAVOUR_TIES,       // a few values, with both zeros
    FLAVOUR_ANY_BITS,   // NaN, infinities and every exponent
    FLAVOUR_HOLES,      // NaN, and infinities now and then
    FLAVOUR_CANCELLING, // decades apart, each near its own negative
    FLAVOUR_LIMITS,     // the ends of the type, and subnormals
    FLAVOUR_SORTED,
    FLAVOUR_COUNT
};

struct sample {
    enum dtype dtype;
    struct shape shape;
    enum flavour flavour;
    bool fortran_order, big_endian, is_stream;
    size_t skew; // bytes before the first element, which misalign it
    struct read_options options;

    size_t count;
    long double *values; // in row-major order
    char *bytes;
    char label[200];
};

// Fills in the last four fields.
void sample_make(struct sample *sample, uint64_t *seed);
void sample_free(struct sample *sample);
void sample_open(const struct sample *sample, struct array *array);

// Picks the flavour and the storage.
struct sample sample_at_random(enum dtype dtype, struct shape shape, uint64_t *seed);

// Picks threads and a chunk size, and caps the instruction set.
struct engine engine_at_random(enum device device, size_t bytes, uint64_t *seed);

// Next to a boundary of a vector, a warp, a block, a run or a page.
size_t awkward_length(size_t most, uint64_t *seed);
