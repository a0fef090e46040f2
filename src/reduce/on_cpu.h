// Feeds the CPU's kernels, in the shapes that they are quick on.
#pragma once

#include "reduce/assignment.h"

bool reduce_on_cpu(struct slots *slots, struct reduction_worker *worker, const struct assignment *assignment,
                   struct error *error);
bool sum_points_on_cpu(struct reduction *reduction, struct reduction_worker *worker, const struct tile *tiles,
                       struct error *error);

// Merges what the worker still holds.
bool flush_worker(struct slots *slots, struct reduction_worker *worker, struct error *error);
