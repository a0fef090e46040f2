// For --shape on a table, whose type is known only once all of it has been read.
#pragma once

#include "input/array.h"

// Reads every cell into memory, and leaves a dense array of the same shape in the table's place.
bool flatten_table(struct array *array, struct error *error);
