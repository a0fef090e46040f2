// The part of the dense decoder that gives stored values their meaning: fill values, scaling, and then --na.
#pragma once

#include "input/dense.h"
#include "input/missing.h"

// The first two are for a layout that is not scaled, and the second for floats, which can hold a NaN.
bool dense_holds_missing(const struct dense_layout *layout, const struct missing_list *missing,
                         const void *stored, size_t count, uintptr_t ahead);
void dense_blank_missing(const struct dense_layout *layout, const struct missing_list *missing, void *stored,
                         size_t count);

// `values` were widened from `dtype`. `residues` may be nullptr if all are zero.
void dense_interpret(const struct dense_layout *layout, const struct missing_list *missing, enum dtype dtype,
                     size_t count, double *values, int16_t *residues);
