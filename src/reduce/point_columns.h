// Finds an array's 3D points.
#pragma once

#include "input/array.h"

// Leaves the array with a row for each point and x, y and z selected. `*shape` gets the shape that it had.
bool select_points(struct array *array, struct shape *shape, struct error *error);

// Selects those named x, y and z, else the numeric ones: of a .xyz file, the first three.
bool choose_table_columns(struct array *array, struct error *error);

// Gives the shape back, with all its columns, once the array has been read.
void restore_shape(struct array *array, const struct shape *shape);

// Along all the axes but the last; UNKNOWN_SIZE for a stream that has not been read.
uint64_t count_points(const struct shape *shape);
