// Random pairs of arrays, compared by an engine and held to the reference.
#pragma once

#include "engine/engine.h"
#include "input/dense.h"
#include "reference.h"

struct trial {
    uint64_t seed; // picks the data, the storage orders, the options and the cut
    enum dtype dtypes[2];
    size_t rows, columns;
    bool is_table; // each column then gets types of its own
    enum device device;
};

// array_close() follows.
void open_in_memory(struct array *array, const char *bytes, size_t size, const struct dense_layout *layout);

// On the CPU, with every instruction set.
void run_trial(struct trial trial);
