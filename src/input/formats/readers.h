// The formats' entry points, for the table in format.c.
#pragma once

#include "input/formats/format.h"

extern const struct reader csv_reader, npy_reader, raw_reader;

// Reads a .npy file at array->source's position.
bool npy_open(struct input *input, const struct member *member, struct array *array, struct error *error);
