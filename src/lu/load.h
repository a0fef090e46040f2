// Reading an array as a matrix.
#pragma once

#include "lu/backend.h"

// Leaves out text columns, and refuses what is no real matrix or vector. `*rows` may be UNKNOWN_SIZE.
bool measure_matrix(struct array *array, uint64_t *rows, uint64_t *columns, struct error *error);

// Rows that the matrix lacks are read and dropped: the caller checks the settled shape.
bool load_matrix(struct array *array, const struct matrix *matrix, const struct engine *engine,
                 struct error *error);

// The part of a tile in the first `rows` rows, without residues. False if there is none.
bool clip_tile(const struct tile *tile, size_t rows, struct tile *clipped);

// Opens a plain matrix as an array that borrows it. The caller closes the array, even on failure.
bool open_matrix(const struct matrix *matrix, const char *file, struct array *array, struct error *error);

// Looks at one entry at a time.
struct survey find_non_finite(const struct matrix *matrix);
// Names the entry by its place in the file.
bool refuse_non_finite(const struct array *array, struct survey survey, struct error *error);

// Whether opening the file again would give the same array. Ask before the array is started.
bool can_be_read_again(const struct array *array);
