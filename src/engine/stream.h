// The streaming loop: feeds every tile of an array, or of two aligned arrays, to a reducer on either engine.
#pragma once

#include "engine/engine.h"
#include "engine/reducer.h"
#include "input/array.h"

// Starts and finishes the arrays. `second` may be nullptr; otherwise both select as many columns, and the
// rows that only one of them has are read but not consumed: the caller compares the settled shapes.
bool stream_reduce(struct array *first, struct array *second, const struct reducer *reducer, void *state,
                   const struct engine *engine, struct error *error);

// Reads an array on the CPU only to settle its schema and find its faults.
bool stream_read_through(struct array *array, const struct engine *engine, struct error *error);
