// The part of the dense decoder that makes a tile from stored bytes.
#pragma once

#include "input/dense.h"
#include "input/missing.h"

enum arrangement {
    ARRANGED_BY_ROWS,
    ARRANGED_BY_COLUMNS,
    ARRANGED_OTHERWISE, // a Fortran-order array that is complex, or reshaped across its first axis
};

// Where an array's elements are, and what they mean.
struct dense_storage {
    struct dense_layout layout;
    enum arrangement arrangement;
    size_t row_bytes; // from one row to the next

    bool has_markers; // of missing values
    bool widens;      // a tile that is copied is DTYPE_F64 with residues, not as stored
    enum dtype tile_dtype;
    struct missing_list missing; // its words match nothing here
};

// Stored bytes that are in memory: `bytes` stands `origin` bytes into an array whose rows are `row_bytes`
// apart.
struct dense_window {
    const char *bytes;
    uint64_t origin;
    size_t row_bytes;
};

// Fills in all but `layout`, once the array's shape and selection are fixed.
bool dense_storage_prepare(struct dense_storage *storage, const struct array *array, struct error *error);

// Whether the selection is every byte of a row, as it is stored.
bool dense_selects_whole_rows(const struct dense_storage *storage, const struct selection *selection);

// Points into the window if it can, and otherwise copies to the workspace.
bool dense_make_tile(const struct dense_storage *storage, const struct array *array,
                     struct dense_window window, struct region region, struct workspace *workspace,
                     struct tile *tile, struct error *error);
