// Outcomes as text, for someone who is looking at a failed test.
#pragma once

#include "compare/outcome.h"

// What the outcomes of a run add up to. All zeros is a run that has none yet.
struct totals {
    uint64_t equal, unequal, troubled;
    uint64_t count;
    uint64_t obstacles;        // outcomes that no tolerance would pass
    double absolute, relative; // the worst errors
    bool is_bitwise, has_many;
};

void totals_add(struct totals *totals, const struct outcome *outcome);

// A headline and what lies behind it. A brief report, as for one of many arrays, leaves out the first
// mismatches.
void write_report(const struct outcome *outcome, bool is_brief, bool has_colour, FILE *out);

void write_totals(const struct totals *totals, bool has_colour, FILE *out);
