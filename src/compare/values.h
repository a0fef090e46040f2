// Compares the values of two open arrays, whatever their types, formats and storage orders.
#pragma once

#include "compare/options.h"
#include "compare/surveyor.h"
#include "engine/stream.h"

// Neighbouring columns that follow the same rules. Only tables have more than one group.
struct column_group {
    uint64_t end;
    struct pair_rules rules;
};

struct value_comparison {
    const struct compare_options *options;
    uint64_t columns;
    struct buffer groups;
    size_t group_count;

    struct findings *partials; // one for each worker, and the card's last
    size_t partial_count;
    struct surveyor card;
};

extern const struct reducer compare_reducer;

// `column` counts among those selected.
enum dtype selected_dtype(const struct array *array, uint64_t column);

struct pair_rules rules_for_types(const struct compare_options *options, enum dtype actual,
                                  enum dtype expected);

// The state of compare_reducer, for arrays that select as many columns. Free it whatever the outcome.
bool value_comparison_init(struct value_comparison *comparison, const struct array *arrays,
                           const struct compare_options *options, struct error *error);
void value_comparison_free(struct value_comparison *comparison);

// Reads both arrays to the end. Adds to the findings.
bool compare_values(struct array *arrays, const struct compare_options *options, const struct engine *engine,
                    struct findings *findings, struct error *error);
