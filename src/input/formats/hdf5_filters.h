// The common HDF5 filters, undone without the library and so on any thread.
#pragma once

#include "input/formats/hdf5_library.h"

#define MAX_FILTERS 3

struct pipeline {
    H5Z_filter_t filters[MAX_FILTERS]; // in the order of writing
    int count;
    size_t item_bytes;
    size_t chunk_bytes; // left to the caller
};

// One thread's. Starts as zeros.
struct pipeline_scratch {
    struct buffer stages[MAX_FILTERS];
    struct inflate_state *inflater;
};

// False if only the library can unpack the dataset's chunks.
bool pipeline_describe(const struct dataset *dataset, struct pipeline *pipeline);

// Turns a chunk's stored bytes into its elements. `skipped` has a bit for each filter that was not applied.
bool pipeline_undo(const struct pipeline *pipeline, uint32_t skipped, struct span *bytes,
                   struct pipeline_scratch *scratch, struct error *error);
void pipeline_scratch_free(struct pipeline_scratch *scratch);

bool fail_on_chunk(struct error *error);
