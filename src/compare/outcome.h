// The finished comparison of one pair of arrays or files. It only borrows what it points to.
#pragma once

#include "compare/findings.h"
#include "compare/options.h"
#include "input/array.h"
#include "output/result.h"

enum verdict {
    VERDICT_EQUAL,
    VERDICT_DIFFERS,
    VERDICT_SHAPE_DIFFERS,
    VERDICT_NAMES_DIFFER,
    VERDICT_ONLY_ACTUAL,
    VERDICT_ONLY_EXPECTED,
};

struct outcome {
    enum verdict verdict;
    const struct compare_options *options;
    const char *label; // its name among the many of a run; nullptr if it is the only one
    const char *files[2], *array_names[2];

    const struct findings *findings; // sorted; nullptr if no values were compared
    uint64_t count;
    const char *unit;          // what is counted: "values", "leaves" or "bytes"
    uint64_t exact_mismatches; // finite ones that no tolerance applies to

    // A place is an element of these two arrays, or else the offset of a JSON leaf's path.
    const struct array *arrays;
    const char *paths;

    uint64_t renamed_column; // under VERDICT_NAMES_DIFFER, the first
    bool types_differ;       // under --bitwise
};

const char *verdict_name(enum verdict verdict);

// Equal if --allow covers the mismatches.
enum verdict verdict_on_values(const struct outcome *outcome);

// nullptr unless the array is a table with a header. `column` counts among those selected.
const char *selected_name(const struct array *array, uint64_t column);

// The fields of a result. An index points into `index`, which has room for the axes.
struct value outcome_place(const struct outcome *outcome, uint64_t place, uint64_t *index);
struct value outcome_error(const struct outcome *outcome, enum metric metric); // absent if there is none
struct value cell_value(const struct cell *cell);
