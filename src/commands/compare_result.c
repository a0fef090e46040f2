#include "commands/compare_result.h"

#include <stdlib.h>

#include "compare/report.h"

// The fields of a pair, after that of its error if it is one of the worst.
enum { PAIR_FIELDS = 3 };

struct worst_record {
    struct field fields[1 + PAIR_FIELDS];
    uint64_t index[MAX_AXES];
};

struct first_list {
    struct value *items;
    struct field *fields;
    uint64_t *indices;
};

static const struct value absent = {.kind = VALUE_ABSENT};
static const struct value omitted = {.kind = VALUE_OMITTED};

static struct value pair_record(const struct outcome *outcome, const struct pair *pair, struct field *fields,
                                uint64_t *index)
{
    fields[0] = (struct field){"index", outcome_place(outcome, pair->place, index)};
    fields[1] = (struct field){"actual", cell_value(&pair->cells[ACTUAL])};
    fields[2] = (struct field){"expected", cell_value(&pair->cells[EXPECTED])};
    return record_value(fields, PAIR_FIELDS);
}

static struct value worst_value(const struct outcome *outcome, enum metric metric,
                                struct worst_record *record)
{
    record->fields[0] = (struct field){"error", outcome_error(outcome, metric)};
    if (!outcome->findings || record->fields[0].value.kind == VALUE_ABSENT)
        return absent;
    pair_record(outcome, &outcome->findings->worst[metric], record->fields + 1, record->index);
    return record_value(record->fields, COUNT_OF(record->fields));
}

static bool list_first(const struct outcome *outcome, size_t count, struct first_list *list,
                       struct error *error)
{
    size_t rank = outcome->arrays ? (size_t)outcome->arrays->schema.shape.rank : 0;
    TRY(list->items = allocate(count, sizeof *list->items, error));
    TRY(list->fields = allocate(count * PAIR_FIELDS, sizeof *list->fields, error));
    TRY(list->indices = allocate(count * rank, sizeof *list->indices, error));
    for (size_t i = 0; i < count; i++)
        list->items[i] = pair_record(outcome, &findings_first(outcome->findings)[i],
                                     list->fields + i * PAIR_FIELDS, list->indices + i * rank);
    return true;
}

// Of many, only those that differ are shown.
static void report(const void *context, FILE *out)
{
    const struct outcome *outcome = context;
    if (!outcome->label || outcome->verdict != VERDICT_EQUAL)
        write_report(outcome, outcome->label, output_has_colour(), out);
}

static bool emit_fields(struct printer *printer, const struct outcome *outcome, struct value first,
                        struct error *error)
{
    const struct summary *summary = outcome->findings ? &outcome->findings->summary : nullptr;
    const struct schema *expected = outcome->arrays ? &outcome->arrays[EXPECTED].schema : nullptr;
    struct worst_record records[METRIC_COUNT];
    // A count of 0 mismatches where nothing was compared could be taken for a pass.
    struct field fields[] = {
        {"expected_file", text_value(outcome->files[EXPECTED])},
        {"expected_array",
         outcome->array_names[EXPECTED] ? text_value(outcome->array_names[EXPECTED]) : omitted},
        {"expected_dtype", expected ? text_value(schema_type_name(expected)) : omitted},
        {"expected_shape", expected ? index_value(expected->shape.sizes, expected->shape.rank) : omitted},
        {"status", text_value(verdict_name(outcome->verdict))},
        {"count", integer_value(outcome->count)},
        {"matches", integer_value(summary ? outcome->count - summary->mismatches : 0)},
        {"mismatches", summary ? integer_value(summary->mismatches) : absent},
        {"missing", summary ? integer_value(summary->missing[ACTUAL]) : absent},
        {"expected_missing", summary ? integer_value(summary->missing[EXPECTED]) : absent},
        {"max_abs", worst_value(outcome, METRIC_ABSOLUTE, &records[0])},
        {"max_rel", worst_value(outcome, METRIC_RELATIVE, &records[1])},
        {"max_ulp", worst_value(outcome, METRIC_ULP, &records[2])},
        {"first", first},
    };
    struct result result = {
        .command = "compare",
        .file = outcome->files[ACTUAL],
        .array = outcome->array_names[ACTUAL],
        .schema = outcome->arrays ? &outcome->arrays[ACTUAL].schema : nullptr,
        .fields = fields,
        .field_count = COUNT_OF(fields),
        .report = report,
        .report_context = outcome,
    };
    return printer_emit(printer, &result, error);
}

bool refuse_nothing(const char *file, struct error *error)
{
    return fail(error, "there is nothing to compare; check the inputs, --include and --exclude") ||
           fail_in(error, file);
}

bool check_outcome(const struct outcome *outcome, struct error *error)
{
    return outcome->label || outcome->verdict != VERDICT_EQUAL || outcome->count ||
           refuse_nothing(outcome->files[ACTUAL], error);
}

bool emit_outcome(struct printer *printer, const struct outcome *outcome, struct error *error)
{
    TRY(check_outcome(outcome, error));
    struct first_list first = {};
    size_t count = outcome->findings ? outcome->findings->first_count : 0;
    bool emitted = list_first(outcome, count, &first, error) &&
                   emit_fields(printer, outcome, list_value(first.items, count), error);
    free(first.items);
    free(first.fields);
    free(first.indices);
    return emitted;
}
