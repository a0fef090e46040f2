#include "input/text/convert.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define RUN 1024 // cells converted at a time
#define SHOWN_BYTES 80

static bool count_repeats(struct converter *converter, struct error *error)
{
    size_t *repeats = allocate(converter->layout->width, sizeof *repeats, error);
    TRY(repeats);
    for (size_t i = 0; i < converter->array->selection.count; i++)
        converter->most_repeats = larger(converter->most_repeats, ++repeats[converter->picks[i]]);
    free(repeats);
    return true;
}

bool converter_start(struct converter *converter, struct error *error)
{
    const struct selection *selection = &converter->array->selection;
    size_t stride = converter->layout->dialect.cells;
    size_t count = selection->count;
    converter->period = count ? count * larger(RUN / count, 1) : 0;
    TRY(converter->picks = allocate(converter->period, sizeof *converter->picks, error));
    converter->picks_all = count == stride;
    for (size_t i = 0, row = 0; i < converter->period; row++) {
        for (size_t column = 0; column < count; column++, i++) {
            uint64_t position = selection_position(selection, column);
            converter->picks[i] = row * stride + position;
            converter->picks_all &= position == column;
            converter->has_text |= converter->array->schema.columns[position].is_text;
        }
    }
    return count_repeats(converter, error);
}

void converter_free(struct converter *converter)
{
    free(converter->picks);
}

// The cells that are being converted, and where their results go.
struct run {
    const struct converter *converter;
    const char *text;
    struct workspace *workspace;
    struct conversion *conversion;
    size_t total;     // cells in the tile
    char *spare_text; // for spellings that differ from the file's bytes
    size_t spare_size;

    size_t first, count;
    struct cells cells;
    double *values;
    int16_t residues[RUN];
    uint8_t kinds[RUN];
    uint32_t starts[RUN], ends[RUN];
};

static const char *explain(const struct run *run, enum meaning meaning)
{
    bool has_comma = run->converter->layout->dialect.point == '.';
    switch (meaning) {
    case MEANS_EMPTY:
    case MEANS_MISSING:
        return "is missing; fill it in, or leave out --forbid-nan";
    case MEANS_OTHER_POINT:
        return has_comma
                   ? "has a decimal comma; give --decimal , and use it throughout, or list the column in "
                     "--text"
                   : "has a decimal point among decimal commas; use one mark, or list the column in --text";
    case MEANS_POINT_OR_THOUSANDS:
        return has_comma
                   ? "may hold a decimal comma or a thousands separator; give --decimal , or remove the "
                     "separators"
                   : "has a point among decimal commas; remove the thousands separators, or use one mark";
    case MEANS_UNREAD_NUMBER:
        return "is a number in a form that is not read; write it plainly, list it in --na, or list the "
               "column in --text";
    case MEANS_LOST_NUMBER:
        return "stands for a number that was lost; mend it, or list it in --na";
    case MEANS_TEXT:
        return "is not a number; mend it, list it in --na, list the column in --text, or --skip what is "
               "above the table";
    default:
        return "does not fit the column's declared type; mend it or the header";
    }
}

static bool refuse(const struct run *run, size_t i, uint64_t position, struct error *error)
{
    const struct converter *converter = run->converter;
    run->conversion->has_fault = true;
    run->conversion->fault_row = (run->first + i) / converter->array->selection.count;
    run->conversion->fault_at = run->cells.starts[i];
    struct reading reading =
        cell_read(cell_at(run->text, run->cells, i), converter->layout->dialect.point, converter->missing);
    const char *name = converter->array->schema.columns[position].name;
    char named[SHOWN_BYTES + 4] = "";
    if (name)
        snprintf(named, sizeof named, " (%.*s)", SHOWN_BYTES, name);
    return fail(error, "'%.*s%s' in column %" PRIu64 "%s %s", (int)smaller(reading.content.size, SHOWN_BYTES),
                reading.content.data, reading.content.size > SHOWN_BYTES ? "..." : "", position, named,
                explain(run, reading.meaning));
}

static bool keep_residue(struct run *run, size_t i, struct error *error)
{
    struct buffer *plane = &run->workspace->residues;
    if (!run->conversion->tile.residues) {
        TRY(buffer_reserve(plane, run->total, sizeof(int16_t), error));
        run->conversion->tile.residues = memset(plane->data, 0, run->total * sizeof(int16_t));
    }
    ((int16_t *)plane->data)[run->first + i] = run->residues[i];
    return true;
}

static bool keep_spelling(struct run *run, size_t i, struct span content, struct error *error)
{
    struct buffer *plane = &run->workspace->spellings;
    if (!run->conversion->tile.spellings) {
        size_t size = run->total * sizeof(struct span);
        TRY(buffer_reserve(plane, size + run->spare_size, 1, error));
        run->conversion->tile.spellings = memset(plane->data, 0, size);
        run->spare_text = (char *)plane->data + size;
    }
    if (memchr(content.data, '"', content.size) || memchr(content.data, '\r', content.size)) {
        content =
            (struct span){run->spare_text, cell_unquote(cell_at(run->text, run->cells, i), run->spare_text)};
        run->spare_text += content.size;
    }
    ((struct span *)plane->data)[run->first + i] = content;
    return true;
}

static bool fit_declared_type(struct run *run, size_t i, enum dtype dtype)
{
    double value = run->values[i];
    if (dtype_is_float(dtype)) {
        run->values[i] = round_to_dtype(value, dtype);
        run->kinds[i] = CELL_FLOAT;
        return true;
    }
    bool is_signed = !dtype_is_unsigned(dtype);
    double past = dtype == DTYPE_BOOL ? 2 : ldexp(1, 8 * (int)dtype_size(dtype) - is_signed);
    struct number number = {value, run->kinds[i] == CELL_WIDE ? run->residues[i] : 0};
    return value == trunc(value) && value >= (is_signed ? -past : 0) &&
           number_less(number, number_from_double(past));
}

static bool settle_cell(struct run *run, size_t i, uint64_t position, struct error *error)
{
    const struct converter *converter = run->converter;
    const struct array *array = converter->array;
    const struct column *column = &array->schema.columns[position];
    if (column->is_text || run->kinds[i] == CELL_HARD) {
        struct reading reading = cell_read(cell_at(run->text, run->cells, i),
                                           converter->layout->dialect.point, converter->missing);
        bool is_missing = reading.meaning <= MEANS_MISSING;
        if (reading.meaning > MEANS_LONG_INTEGER && !column->is_text)
            return refuse(run, i, position, error);
        if (array->tiling.wants_spellings && reading.content.size &&
            (column->is_text || reading.meaning == MEANS_LONG_INTEGER))
            TRY(keep_spelling(run, i, reading.content, error));
        run->values[i] = reading.number.value;
        run->residues[i] = reading.number.residue;
        run->kinds[i] = is_missing                         ? CELL_MISSING
                        : reading.meaning == MEANS_INTEGER ? cell_kind_of(DECIMAL_INTEGER, reading.number)
                                                           : CELL_FLOAT;
    }
    if (run->kinds[i] == CELL_MISSING)
        return !array->options->forbid_nan || refuse(run, i, position, error);
    if (converter->has_declared_types && !fit_declared_type(run, i, column->dtype))
        return refuse(run, i, position, error);
    return run->kinds[i] != CELL_WIDE || keep_residue(run, i, error);
}

// Marks as hard the cells that --na may name.
static unsigned mark_listed(struct run *run)
{
    const struct missing_list *missing = run->converter->missing;
    unsigned merged = 0;
    for (size_t listed = 0; listed < missing->number_count; listed++) {
        double value = missing->numbers[listed].value;
        for (size_t i = 0; i < run->count; i++)
            merged |= run->kinds[i] = run->values[i] == value ? CELL_HARD : run->kinds[i];
    }
    return merged;
}

static bool convert_run(struct run *run, struct error *error)
{
    const struct converter *converter = run->converter;
    const struct array *array = converter->array;
    unsigned merged =
        cell_kernels()->parse(run->text, run->cells, run->count, converter->layout->dialect.point,
                              run->values, run->residues, run->kinds);
    merged |= mark_listed(run);
    unsigned unsettled = CELL_HARD | CELL_WIDE | (array->options->forbid_nan ? CELL_MISSING : 0);
    bool settles_all = converter->has_text || converter->has_declared_types;
    if (!settles_all && !(merged & unsettled))
        return true;
    size_t column = run->first % array->selection.count;
    for (size_t i = 0; i < run->count; i++) {
        if (settles_all || run->kinds[i] & unsettled)
            TRY(settle_cell(run, i, converter->picks[column], error));
        column = column + 1 < array->selection.count ? column + 1 : 0;
    }
    return true;
}

static void pick_cells(struct run *run, struct cells all)
{
    const struct converter *converter = run->converter;
    if (converter->picks_all) {
        run->cells = cells_from(all, run->first);
        return;
    }
    size_t phase = run->first % converter->period;
    size_t row = (run->first - phase) / converter->array->selection.count;
    all = cells_from(all, row * converter->layout->dialect.cells);
    const uint64_t *picks = converter->picks + phase;
    for (size_t i = 0; i < run->count; i++) {
        run->starts[i] = all.starts[picks[i]];
        run->ends[i] = all.ends[picks[i]];
    }
    run->cells = (struct cells){run->starts, run->ends};
}

static void merge_kinds(uint8_t *restrict merged, const uint8_t *restrict kinds, size_t count)
{
    for (size_t i = 0; i < count; i++)
        merged[i] |= kinds[i];
}

bool convert_rows(const struct converter *converter, const char *text, const struct rows *rows,
                  struct workspace *workspace, struct conversion *conversion, struct error *error)
{
    size_t width = converter->array->selection.count;
    size_t period = converter->period;
    struct run run = {.converter = converter,
                      .text = text,
                      .workspace = workspace,
                      .conversion = conversion,
                      .total = rows->count * width,
                      .spare_size = rows->end * converter->most_repeats};
    *conversion = (struct conversion){};
    TRY(buffer_reserve(&workspace->values, run.total + divide_up(period, sizeof(double)), sizeof(double),
                       error));
    double *values = workspace->values.data;
    uint8_t *merged = memset(values + run.total, 0, period);
    conversion->tile =
        (struct tile){{.lines = rows->count, .width = width}, DTYPE_F64, width, values, nullptr, nullptr};
    conversion->kinds = merged;

    for (; run.first < run.total; run.first += run.count) {
        size_t phase = run.first % period;
        run.count = smaller(smaller(RUN, period - phase), run.total - run.first);
        run.values = values + run.first;
        pick_cells(&run, rows->cells);
        TRY(convert_run(&run, error));
        merge_kinds(merged + phase, run.kinds, run.count);
    }
    for (size_t at = width; at < period; at += width)
        merge_kinds(merged, merged + at, width);
    return true;
}
