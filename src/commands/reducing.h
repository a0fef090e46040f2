// What minmax, colsum and mean3 share: how their results and their partial results are printed.
#pragma once

#include "commands/batch.h"
#include "reduce/reduction.h"
#include "shard/partial.h"

// Prints the reduction as a shard's partial result. `pair` may be nullptr.
bool emit_partial(const struct job *job, const struct reduction *reduction, const struct array *pair,
                  struct error *error);

// Rebuilds the reduction that one run would have made. reduction_free() follows either way.
bool merge_reductions(struct partials *partials, const struct statistic *statistic,
                      struct reduction *reduction, struct error *error);

// Adds the array's heading to the result and, if they were left out unasked, its text columns.
bool emit_reduced(struct printer *printer, const struct array *array, struct result result,
                  struct error *error);
