// The smallest and the largest value so far. Ties go to the lowest index, so the order of merging never
// matters.
#pragma once

#include "common/number.h"

// All zeros is empty. An index counts elements in row-major order, among the selected columns.
struct extremes {
    double min, max;
    uint64_t min_index, max_index;
    uint64_t missing;
    int16_t min_residue, max_residue;
    bool has_values;
};

PORTABLE struct number extremes_min(const struct extremes *extremes)
{
    struct number number = {extremes->min, extremes->min_residue};
    return number;
}

PORTABLE struct number extremes_max(const struct extremes *extremes)
{
    struct number number = {extremes->max, extremes->max_residue};
    return number;
}

PORTABLE void extremes_offer(struct extremes *extremes, struct number min, uint64_t min_index,
                             struct number max, uint64_t max_index)
{
    if (!extremes->has_values || number_less(min, extremes_min(extremes)) ||
        (number_equal(min, extremes_min(extremes)) && min_index < extremes->min_index)) {
        extremes->min = min.value;
        extremes->min_residue = min.residue;
        extremes->min_index = min_index;
    }
    if (!extremes->has_values || number_less(extremes_max(extremes), max) ||
        (number_equal(max, extremes_max(extremes)) && max_index < extremes->max_index)) {
        extremes->max = max.value;
        extremes->max_residue = max.residue;
        extremes->max_index = max_index;
    }
    extremes->has_values = true;
}

PORTABLE void extremes_merge(struct extremes *into, const struct extremes *from)
{
    into->missing += from->missing;
    if (from->has_values)
        extremes_offer(into, extremes_min(from), from->min_index, extremes_max(from), from->max_index);
}
