// Reduces a sparse array by its stored elements alone, in a time that does not grow with its area.
#pragma once

#include "reduce/reduction.h"

// False where the options need every element to be seen, or where tiles are quicker.
bool sparse_is_worthwhile(const struct reduction *reduction, const struct engine *engine);

bool reduce_sparse(struct reduction *reduction, struct array *array, struct error *error);
