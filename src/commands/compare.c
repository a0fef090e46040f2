#include "commands/compare.h"

#include <stdlib.h>

#include "base/log.h"
#include "compare/junit.h"
#include "compare/matching.h"

struct comparing {
    const struct options *options;
    struct printer *printer;
    struct totals totals;
    struct junit junit;
};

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
    const struct summary *summary = outcome->findings ? &outcome->findings->summary : NULL;
    const struct schema *expected = outcome->arrays ? &outcome->arrays[EXPECTED].schema : NULL;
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
        .schema = outcome->arrays ? &outcome->arrays[ACTUAL].schema : NULL,
        .fields = fields,
        .field_count = COUNT_OF(fields),
        .report = report,
        .report_context = outcome,
    };
    return printer_emit(printer, &result, error);
}

static bool refuse_nothing(const char *file, struct error *error)
{
    return fail(error, "there is nothing to compare; check the inputs, --include and --exclude") ||
           fail_in(error, file);
}

bool emit_outcome(struct printer *printer, const struct outcome *outcome, struct error *error)
{
    if (!outcome->label && outcome->verdict == VERDICT_EQUAL && !outcome->count)
        return refuse_nothing(outcome->files[ACTUAL], error);
    struct first_list first = {0};
    size_t count = outcome->findings ? outcome->findings->first_count : 0;
    bool emitted = list_first(outcome, count, &first, error) &&
                   emit_fields(printer, outcome, list_value(first.items, count), error);
    free(first.items);
    free(first.fields);
    free(first.indices);
    return emitted;
}

static bool conclude(void *context, const struct outcome *outcome, struct error *error)
{
    struct comparing *comparing = context;
    if (outcome->label && comparing->options->output.output)
        return fail(error, "--output takes one result; name two files, or pick two arrays with FILE:NAME");
    TRY(emit_outcome(comparing->printer, outcome, error));
    totals_add(&comparing->totals, outcome);
    if (comparing->options->compare.junit)
        junit_add_outcome(&comparing->junit,
                          outcome->label ? outcome->label : comparing->options->files[ACTUAL], outcome);
    return true;
}

static void give_up(void *context, const char *label, const struct error *error)
{
    struct comparing *comparing = context;
    log_error(error);
    comparing->totals.troubled++;
    if (comparing->options->compare.junit)
        junit_add_error(&comparing->junit, label, error);
}

static void report_totals(const void *totals, FILE *out)
{
    write_totals(totals, output_has_colour(), out);
}

static bool compare(struct comparing *comparing, struct error *error)
{
    const struct options *options = comparing->options;
    const struct totals *totals = &comparing->totals;
    if (options->file_count != 2)
        return fail(error,
                    "compare takes two arguments; give ACTUAL and EXPECTED, with - for standard input");
    if (options->engine.shard.count)
        return emit_compare_partial(options, comparing->printer, error);
    struct matching matching = {&options->compare, &options->read, &options->engine,
                                conclude,          give_up,        comparing};
    TRY(compare_arguments(&matching, (const char *const *)options->files, error));
    if (!totals->count && !totals->unequal && !totals->troubled)
        return refuse_nothing(options->files[ACTUAL], error);
    return !totals->has_many || printer_report(comparing->printer, report_totals, totals, error);
}

enum status run_compare(const struct options *options, struct printer *printer)
{
    struct comparing comparing = {.options = options, .printer = printer};
    struct error error;
    if (!compare(&comparing, &error))
        give_up(&comparing, options->files[ACTUAL], &error);
    if (options->compare.junit &&
        !junit_write(&comparing.junit, options->compare.junit, &comparing.totals, &error)) {
        log_error(&error);
        return STATUS_TROUBLE;
    }
    return comparing.totals.troubled ? STATUS_TROUBLE : comparing.totals.unequal ? STATUS_NO : STATUS_OK;
}
