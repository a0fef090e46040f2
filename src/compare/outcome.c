#include "compare/outcome.h"

#include <stdlib.h>

#include "base/span.h"

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"equal",        "differs",     "shape-differs",
                                        "names-differ", "only-actual", "only-expected"};
    return names[verdict];
}

static bool is_allowed(const char *allowance, uint64_t mismatches, uint64_t count)
{
    if (!mismatches || !allowance)
        return !mismatches;
    // Both sides are rounded once, so a share that is exactly the allowance passes.
    if (strchr(allowance, '%'))
        return (double)mismatches * 100 / (double)count <= strtod(allowance, nullptr);
    return mismatches <= strtoull(allowance, nullptr, 10);
}

enum verdict verdict_on_values(const struct outcome *outcome)
{
    const struct summary *summary = &outcome->findings->summary;
    bool passes = !outcome->types_differ && !summary->hard_mismatches &&
                  is_allowed(outcome->options->allow, summary->mismatches, outcome->count);
    return passes ? VERDICT_EQUAL : VERDICT_DIFFERS;
}

const char *selected_name(const struct array *array, uint64_t column)
{
    const struct column *columns = array->schema.columns;
    return columns ? columns[selection_position(&array->selection, column)].name : nullptr;
}

struct value outcome_place(const struct outcome *outcome, uint64_t place, uint64_t *index)
{
    if (outcome->paths)
        return text_value(outcome->paths + place);
    const struct array *array = &outcome->arrays[ACTUAL];
    shape_index(&array->schema.shape, place / array->selection.count,
                selection_position(&array->selection, place % array->selection.count), index);
    return index_value(index, array->schema.shape.rank);
}

struct value outcome_error(const struct outcome *outcome, enum metric metric)
{
    const struct findings *findings = outcome->findings;
    if (!findings || findings->summary.worst[metric].value == NO_ERROR)
        return (struct value){.kind = VALUE_ABSENT};
    const struct cell *cells = findings->worst[metric].cells;
    bool of_integers = cells[ACTUAL].kind == CELL_INTEGER && cells[EXPECTED].kind == CELL_INTEGER;
    return number_value(findings->summary.worst[metric],
                        metric == METRIC_ULP || (metric == METRIC_ABSOLUTE && of_integers));
}

struct value cell_value(const struct cell *cell)
{
    if (cell->kind <= CELL_INTEGER)
        return number_value(cell->number, cell->kind == CELL_INTEGER);
    if (cell->kind == CELL_ABSENT)
        return (struct value){.kind = VALUE_OMITTED};
    if (cell->kind == CELL_WORD && span_is(cell->text, "null"))
        return (struct value){.kind = VALUE_ABSENT};
    return (struct value){.kind = VALUE_TEXT, .count = cell->text.size, .text = cell->text.data};
}
