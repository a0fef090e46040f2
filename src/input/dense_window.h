// The part of the dense decoder that brings a region's stored bytes into memory.
#pragma once

#include "input/dense_tile.h"

// Whether any region can be had from a source that is not mapped.
bool dense_can_read_regions(const struct dense_storage *storage, const struct array *array);
// The layout's blocks as whole rows of the array's shape divide them; none if they do not.
struct dense_blocks dense_fit_blocks(const struct dense_storage *storage);

// For a seekable array, whose first element is `start` bytes into its source. Copies go to `buffer`.
bool dense_find_window(const struct dense_storage *storage, const struct array *array, uint64_t start,
                       struct region region, struct buffer *buffer, struct dense_window *window,
                       struct error *error);
