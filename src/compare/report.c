#include "compare/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <uniwidth.h>

#include "base/span.h"
#include "output/spell.h"

#define LONGEST_CELL 100

enum table_column { COLUMN_WHAT, COLUMN_ERROR, COLUMN_INDEX, COLUMN_ACTUAL, COLUMN_EXPECTED, COLUMN_COUNT };

struct text_cell {
    char text[LONGEST_CELL + NUMBER_CHARS];
    size_t size;
};

struct table_row {
    struct text_cell cells[COLUMN_COUNT];
};

static void add_text(struct text_cell *cell, struct span text)
{
    while (text.size && cell->size < LONGEST_CELL)
        cell->size += escape_next(&text, cell->text + cell->size);
    if (text.size && cell->size < LONGEST_CELL + ESCAPED_CHARS)
        cell->size = (size_t)(stpcpy(cell->text + cell->size, "...") - cell->text);
}

static void add_value(struct text_cell *cell, struct value value)
{
    char number[NUMBER_CHARS];
    if (value.kind == VALUE_INTEGER)
        add_text(cell, (struct span){number, spell_integer(value.integer, number)});
    else if (value.kind == VALUE_FLOAT)
        add_text(cell, (struct span){number, spell_float(value.real, number)});
    else if (value.kind == VALUE_TEXT)
        add_text(cell, (struct span){value.text, value.count});
    else if (value.kind != VALUE_INDEX)
        add_text(cell, span_of(value.kind == VALUE_ABSENT ? "null" : "(absent)"));
    for (size_t axis = 0; value.kind == VALUE_INDEX && axis < value.count; axis++) {
        add_text(cell, span_of(axis ? "," : ""));
        add_value(cell, integer_value(value.index[axis]));
    }
}

static void add_place(struct text_cell *cell, const struct outcome *outcome, uint64_t place)
{
    uint64_t index[MAX_AXES];
    add_value(cell, outcome_place(outcome, place, index));
    const struct array *array = outcome->arrays;
    const char *name = array ? selected_name(array, place % array->selection.count) : nullptr;
    if (name) {
        add_text(cell, span_of(" ("));
        add_text(cell, span_of(name));
        add_text(cell, span_of(")"));
    }
}

static void fill_pair(const struct outcome *outcome, const struct pair *pair, struct table_row *row)
{
    add_place(&row->cells[COLUMN_INDEX], outcome, pair->place);
    for (int side = 0; side < 2; side++) {
        struct span quote = span_of(pair->cells[side].kind == CELL_TEXT ? "\"" : "");
        add_text(&row->cells[COLUMN_ACTUAL + side], quote);
        add_value(&row->cells[COLUMN_ACTUAL + side], cell_value(&pair->cells[side]));
        add_text(&row->cells[COLUMN_ACTUAL + side], quote);
    }
}

// The heading, the worst errors, then the first mismatches. False for an error that there is none of.
static bool fill_row(const struct outcome *outcome, size_t number, struct table_row *row)
{
    static const char *const headings[] = {"", "error", "index", "actual", "expected"};
    static const char *const metrics[] = {"max_abs", "max_rel", "max_ulp"};
    *row = (struct table_row){};
    if (!number) {
        for (int column = 0; column < COLUMN_COUNT; column++)
            add_text(&row->cells[column], span_of(headings[column]));
    } else if (number <= METRIC_COUNT) {
        struct value error = outcome_error(outcome, (enum metric)(number - 1));
        TRY(error.kind != VALUE_ABSENT);
        add_text(&row->cells[COLUMN_WHAT], span_of(metrics[number - 1]));
        char rounded[NUMBER_CHARS];
        snprintf(rounded, sizeof rounded, "%.4g", error.kind == VALUE_FLOAT ? error.real : 0);
        add_value(&row->cells[COLUMN_ERROR], error.kind == VALUE_FLOAT ? text_value(rounded) : error);
        fill_pair(outcome, &outcome->findings->worst[number - 1], row);
    } else {
        size_t nth = number - METRIC_COUNT - 1;
        add_text(&row->cells[COLUMN_WHAT], span_of(nth ? "" : "first"));
        fill_pair(outcome, &findings_first(outcome->findings)[nth], row);
    }
    return true;
}

static size_t cell_width(const struct text_cell *cell)
{
    return (size_t)u8_width((const uint8_t *)cell->text, cell->size, "UTF-8");
}

static void write_table(const struct outcome *outcome, size_t mismatches, FILE *out)
{
    if (!mismatches && outcome_error(outcome, METRIC_ABSOLUTE).kind == VALUE_ABSENT)
        return;
    size_t rows = 1 + METRIC_COUNT + mismatches;
    size_t widths[COLUMN_COUNT] = {};
    struct table_row row;
    for (size_t i = 0; i < rows; i++)
        for (int column = fill_row(outcome, i, &row) ? 0 : COLUMN_COUNT; column < COLUMN_COUNT; column++)
            widths[column] = larger(widths[column], cell_width(&row.cells[column]));
    for (size_t i = 0; i < rows; i++) {
        if (!fill_row(outcome, i, &row))
            continue;
        for (size_t column = 0, padding = 0; column < COLUMN_COUNT; column++) {
            fprintf(out, "%*s  %.*s", (int)padding, "", (int)row.cells[column].size, row.cells[column].text);
            padding = widths[column] - cell_width(&row.cells[column]);
        }
        fputc('\n', out);
    }
}

static void write_status(const char *word, bool is_good, bool has_colour, FILE *out)
{
    fprintf(out, "%s%s%s: ",
            !has_colour ? ""
            : is_good   ? "\033[1;32m"
                        : "\033[1;31m",
            word, has_colour ? "\033[m" : "");
}

static void write_counts(const struct outcome *outcome, FILE *out)
{
    const struct summary *summary = &outcome->findings->summary;
    if (summary->mismatches) {
        // A share that rounded to 100 would say that nothing matches.
        double percent = (double)summary->mismatches * 100 / (double)outcome->count;
        fprintf(out, "%" PRIu64 " of %" PRIu64 " %s (%.3g%%) mismatch%s", summary->mismatches, outcome->count,
                outcome->unit, summary->mismatches < outcome->count ? fmin(percent, 99.9) : percent,
                outcome->verdict == VERDICT_EQUAL ? ", which --allow covers" : "");
    } else {
        fprintf(out, "all %" PRIu64 " %s match%s", outcome->count, outcome->unit,
                summary->worst[METRIC_ABSOLUTE].value == NO_ERROR ? "" : " within the tolerance");
    }
}

// One line, without its end.
static void write_headline(const struct outcome *outcome, bool has_colour, FILE *out)
{
    const struct array *arrays = outcome->arrays;
    if (outcome->label) {
        print_escaped(span_of(outcome->label), out);
        fputs(": ", out);
    }
    write_status(verdict_name(outcome->verdict), outcome->verdict == VERDICT_EQUAL, has_colour, out);
    if (outcome->verdict >= VERDICT_ONLY_ACTUAL) {
        enum side lacking = outcome->verdict == VERDICT_ONLY_ACTUAL ? EXPECTED : ACTUAL;
        fputs("there is no ", out);
        print_array_name(outcome->files[lacking], outcome->array_names[lacking], out);
        return;
    }
    if (outcome->verdict == VERDICT_SHAPE_DIFFERS) {
        fprintf(out, "%s against %s", shape_spell(&arrays[ACTUAL].schema.shape).text,
                shape_spell(&arrays[EXPECTED].schema.shape).text);
        return;
    }
    for (int side = 0; side < 2 && outcome->verdict == VERDICT_NAMES_DIFFER; side++) {
        const char *name = selected_name(&arrays[side], outcome->renamed_column);
        if (side == ACTUAL)
            fprintf(out, "column %" PRIu64 " is \"",
                    selection_position(&arrays->selection, outcome->renamed_column));
        print_escaped(span_of(name ? name : ""), out);
        fputs(side == ACTUAL ? "\" against \"" : "\"; ", out);
    }
    if (outcome->types_differ)
        fputs("the types are not the same; apart from that, ", out);
    write_counts(outcome, out);
}

static void write_sides(const struct outcome *outcome, FILE *out)
{
    for (int side = 0; side < 2; side++) {
        fputs(side == ACTUAL ? "  actual    " : "  expected  ", out);
        print_array_name(outcome->files[side], outcome->array_names[side], out);
        if (outcome->arrays) {
            const struct schema *schema = &outcome->arrays[side].schema;
            fprintf(out, ", %s of shape %s", schema_type_name(schema), shape_spell(&schema->shape).text);
        }
        if (outcome->findings)
            fprintf(out, ", %" PRIu64 " NaN or missing", outcome->findings->summary.missing[side]);
        fputc('\n', out);
    }
}

// The least number of two digits that is no less than `value`.
static double round_up_to_two_digits(double value)
{
    char text[NUMBER_CHARS];
    snprintf(text, sizeof text, "%.1e", value);
    if (strtod(text, nullptr) < value) {
        int digits = (text[0] - '0') * 10 + (text[2] - '0');
        long exponent = strtol(text + strlen("1.0e"), nullptr, 10);
        snprintf(text, sizeof text, "%de%ld", digits + 1, exponent - 1);
    }
    return fmin(strtod(text, nullptr), DBL_MAX);
}

static void write_advice(const char *subject, const struct totals *totals, FILE *out)
{
    const char *condition = totals->is_bitwise ? " without --bitwise" : "";
    // The worst relative error was rounded, perhaps down.
    double relative = nextafter(totals->relative, INFINITY);
    if (isinf(totals->absolute)) {
        fprintf(out, "%s would fail with any tolerance, since a difference overflows\n", subject);
    } else if (totals->absolute == 0) {
        fprintf(out, "%s would pass%s\n", subject, condition);
    } else {
        char number[NUMBER_CHARS];
        spell_float(round_up_to_two_digits(totals->absolute), number);
        fprintf(out, "%s would pass%s with --atol %s", subject, condition, number);
        if (isfinite(relative)) {
            spell_float(round_up_to_two_digits(relative), number);
            fprintf(out, ", or with --rtol %s\n", number);
        } else {
            fputs("; no --rtol would do, since an expected value is 0 or nearly so\n", out);
        }
    }
}

static uint64_t count_unforgivable(const struct outcome *outcome)
{
    return outcome->findings->summary.hard_mismatches + outcome->exact_mismatches;
}

void totals_add(struct totals *totals, const struct outcome *outcome)
{
    bool is_equal = outcome->verdict == VERDICT_EQUAL;
    totals->equal += is_equal;
    totals->unequal += !is_equal;
    totals->count += outcome->count;
    totals->has_many |= outcome->label != nullptr;
    totals->is_bitwise |= outcome->options->bitwise;
    totals->obstacles += outcome->verdict > VERDICT_DIFFERS || (!is_equal && count_unforgivable(outcome));
    if (outcome->findings) {
        totals->absolute = fmax(totals->absolute, outcome->findings->summary.worst[METRIC_ABSOLUTE].value);
        totals->relative = fmax(totals->relative, outcome->findings->summary.worst[METRIC_RELATIVE].value);
    }
}

static void write_hard_mismatches(const struct outcome *outcome, FILE *out)
{
    uint64_t count = outcome->findings->summary.hard_mismatches;
    struct text_cell place = {};
    add_place(&place, outcome, outcome->findings->first_hard);
    fprintf(out, "  no tolerance would pass %" PRIu64 " mismatch%s of NaN, infinity%s, %sat %.*s\n", count,
            count == 1 ? "" : "es", outcome->paths ? ", text or an absent leaf" : " or text",
            count == 1 ? "" : "the first ", (int)place.size, place.text);
}

static void write_ways_to_pass(const struct outcome *outcome, FILE *out)
{
    uint64_t unforgivable = count_unforgivable(outcome);
    if (outcome->exact_mismatches)
        fprintf(out, "  %s are compared exactly, and %" PRIu64 " differ%s\n",
                outcome->paths ? "integers" : "bytes", outcome->exact_mismatches,
                outcome->exact_mismatches == 1 ? "s" : "");
    struct totals own = {};
    totals_add(&own, outcome);
    if (!unforgivable || unforgivable < outcome->findings->summary.mismatches)
        write_advice(unforgivable ? "  the rest" : "  it", &own, out);
}

void write_report(const struct outcome *outcome, bool is_brief, bool has_colour, FILE *out)
{
    const struct findings *findings = outcome->findings;
    write_headline(outcome, has_colour, out);
    fputc('\n', out);
    if (!is_brief && outcome->verdict != VERDICT_EQUAL && outcome->verdict < VERDICT_ONLY_ACTUAL)
        write_sides(outcome, out);
    if (!findings)
        return;

    write_table(outcome, is_brief ? 0 : findings->first_count, out);
    if (findings->map && findings->summary.mismatches)
        map_draw(findings->map, shape_rows(&outcome->arrays->schema.shape), out);
    if (findings->summary.hard_mismatches)
        write_hard_mismatches(outcome, out);
    if (!is_brief && outcome->verdict == VERDICT_DIFFERS)
        write_ways_to_pass(outcome, out);
}

void write_totals(const struct totals *totals, bool has_colour, FILE *out)
{
    bool is_good = !totals->unequal && !totals->troubled;
    write_status(is_good ? "equal" : totals->unequal ? "differs" : "incomplete", is_good, has_colour, out);
    fprintf(out, "%" PRIu64 " equal, %" PRIu64 " not", totals->equal, totals->unequal);
    if (totals->troubled)
        fprintf(out, ", %" PRIu64 " could not be compared", totals->troubled);
    fputc('\n', out);
    if (totals->unequal && !totals->obstacles && !totals->troubled)
        write_advice("all", totals, out);
}
