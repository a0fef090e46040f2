#include <inttypes.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "base/scan.h"
#include "common/decimal.h"
#include "input/formats/mtx.h"

#define LEAST_BATCH_BYTES (256 * KIB)
#define BATCHES_PER_THREAD 2

// The message of an error here gets its line number from parse_batch().
static bool parse_value(const struct mtx *matrix, struct span *line, union stored_value *value,
                        struct error *error)
{
    struct span word = scan_word(line);
    struct number number;
    enum decimal_kind kind = decimal_read(word.data, word.size, '.', &number);
    if (kind == DECIMAL_NONE)
        return word.size ? fail(error, "'%.*s' is not a number; correct it", QUOTED(word))
                         : fail(error, "a value is missing; check the banner's type");
    if (matrix->dtype == DTYPE_F64) {
        value->real = number.value == 0 && *word.data == '-' ? -0.0 : number.value;
        return true;
    }
    bool is_whole =
        kind == DECIMAL_INTEGER || (fabs(number.value) < 0x1p53 && number.value == floor(number.value));
    int128 integer = is_whole ? number_to_integer(number) : 0;
    int128 lowest = matrix->dtype == DTYPE_U64 ? 0 : INT64_MIN + (matrix->symmetry == SKEW_SYMMETRIC);
    if (!is_whole || integer < lowest || (matrix->dtype == DTYPE_I64 && integer > INT64_MAX))
        return fail(error, "'%.*s' does not fit the banner's integer type; declare the type as real",
                    QUOTED(word));
    value->natural = (uint64_t)integer;
    return true;
}

static bool parse_entry(const struct mtx *matrix, struct span *line, struct batch *batch, struct error *error)
{
    uint64_t row;
    uint64_t column;
    if (!scan_count_word(line, &row) || !scan_count_word(line, &column) || --row >= matrix->rows ||
        --column >= matrix->columns)
        return fail(error,
                    "expected a row from 1 to %" PRIu64 " and a column from 1 to %" PRIu64
                    "; correct the entry",
                    matrix->rows, matrix->columns);
    batch->has_upper |= row < column;
    batch->has_lower |= row > column;
    struct sparse_entry *entries = batch->items.data;
    for (unsigned part = 0; part < matrix->parts; part++) {
        union stored_value value = {.real = 1};
        TRY(matrix->is_pattern || parse_value(matrix, line, &value, error));
        entries[batch->item_count++] =
            (struct sparse_entry){(row * matrix->columns + column) * matrix->parts + part, value};
        if (matrix->symmetry != GENERAL && row != column)
            entries[batch->item_count++] = (struct sparse_entry){
                (column * matrix->columns + row) * matrix->parts + part, mtx_mirror(matrix, value, part)};
        else if (matrix->symmetry == SKEW_SYMMETRIC && value.natural &&
                 (matrix->dtype != DTYPE_F64 || value.real != 0))
            return fail(
                error,
                "a skew-symmetric matrix has only zeros on its diagonal; correct the entry or the banner");
    }
    return true;
}

static bool parse_line(const struct mtx *matrix, struct span line, struct batch *batch, struct error *error)
{
    enum { MOST_ITEMS = 4 };
    size_t item_size = matrix->is_coordinate ? sizeof(struct sparse_entry) : sizeof(union stored_value);
    if ((batch->item_count + MOST_ITEMS) * item_size > batch->items.capacity)
        TRY(buffer_reserve(&batch->items, batch->item_count + MOST_ITEMS, item_size, error));
    TRY(!matrix->is_coordinate || parse_entry(matrix, &line, batch, error));
    for (unsigned part = 0; !matrix->is_coordinate && part < matrix->parts; part++)
        TRY(parse_value(matrix, &line, (union stored_value *)batch->items.data + batch->item_count++, error));
    batch->line_count++;
    return is_all_blank(line) || fail(error, "the line has too many values; check the banner's type");
}

static uint64_t line_number_at(const struct mtx *matrix, const char *start)
{
    uint64_t number = matrix->first_line;
    for (struct span rest = matrix->body; rest.data < start; scan_line(&rest))
        number++;
    return number;
}

static bool parse_batch(void *context, uint64_t index, unsigned, struct error *error)
{
    const struct mtx *matrix = context;
    struct batch batch = matrix->batches[index]; // a copy, so that threads share no cache line
    bool parsed = true;
    for (struct span rest = batch.text; parsed && rest.size;) {
        const char *start = rest.data;
        struct span line = scan_line(&rest);
        scan_blanks(&line);
        parsed = !line.size || *line.data == '%' || parse_line(matrix, line, &batch, error);
        if (!parsed)
            error->line = line_number_at(matrix, start);
    }
    matrix->batches[index] = batch;
    return parsed;
}

static bool cut_batches(struct mtx *matrix, unsigned threads, struct error *error)
{
    struct span rest = matrix->body;
    matrix->batches = allocate(BATCHES_PER_THREAD * threads, sizeof *matrix->batches, error);
    TRY(matrix->batches);
    size_t size = larger(divide_up(rest.size, BATCHES_PER_THREAD * threads), LEAST_BATCH_BYTES);
    while (rest.size) {
        struct span text = scan_bytes(&rest, smaller(size, rest.size));
        text.size += scan_line(&rest).size;
        matrix->batches[matrix->batch_count++].text = text;
    }
    return true;
}

bool mtx_parse(struct mtx *matrix, unsigned threads, struct error *error)
{
    TRY(cut_batches(matrix, threads, error) &&
        parallel_for(threads, matrix->batch_count, parse_batch, matrix, error));
    struct batch all = {};
    for (size_t i = 0; i < matrix->batch_count; i++) {
        all.line_count += matrix->batches[i].line_count;
        all.has_upper |= matrix->batches[i].has_upper;
        all.has_lower |= matrix->batches[i].has_lower;
    }
    if (all.line_count != matrix->line_count)
        return fail(error,
                    "%sthe header declares %" PRIu64 " entries, but there are %" PRIu64
                    "; check how it was written or copied",
                    all.line_count < matrix->line_count ? "truncated: " : "", matrix->line_count,
                    all.line_count);
    if (matrix->symmetry != GENERAL && all.has_upper && all.has_lower)
        return fail(
            error,
            "has entries on both sides of the diagonal, which its symmetry would add up; declare it general");
    return true;
}

void mtx_free(void *state)
{
    struct mtx *matrix = state;
    for (size_t i = 0; i < matrix->batch_count; i++)
        buffer_free(&matrix->batches[i].items);
    free(matrix->sparse.entries);
    free(matrix->batches);
    free(matrix);
}
