// The condition estimate: Hager's method, with Higham's safeguards.
#pragma once

#include "lu/backend.h"

// The reciprocal 1-norm condition number, from factors with no pivot that `scale` makes zero. `norm` is that
// of scale·A.
bool estimate_rcond(const struct backend *backend, void *state, size_t n, double scale, double norm,
                    double *rcond, struct error *error);
