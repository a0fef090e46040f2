#include "input/formats/mtx.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/decimal.h"
#include "input/dense.h"
#include "input/formats/header.h"
#include "input/formats/readers.h"

#define BANNER "%%matrixmarket"

bool mtx_probe(struct span head)
{
    return head.size >= strlen(BANNER) && spells_word(head.data, strlen(BANNER), BANNER);
}

// Which of the words comes next, in any letter case; -1 if none does.
static int scan_choice(struct span *line, const char *const words[])
{
    struct span word = scan_word(line);
    for (int i = 0; words[i]; i++)
        if (spells_word(word.data, word.size, words[i]))
            return i;
    return -1;
}

static bool parse_banner(struct mtx *matrix, struct span line, struct error *error)
{
    enum { REAL, DOUBLE, INTEGER, UNSIGNED, COMPLEX, PATTERN };
    static const char *const fields[] = {"real",    "double",  "integer", "unsigned-integer",
                                         "complex", "pattern", nullptr};
    static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", "hermitian", nullptr};
    if (scan_choice(&line, (const char *[]){BANNER, nullptr}) < 0)
        return fail_at(error, 1,
                       "no Matrix Market banner; add a first line such as "
                       "'%%%%MatrixMarket matrix coordinate real general'");
    int object = scan_choice(&line, (const char *[]){"matrix", nullptr});
    int storage = scan_choice(&line, (const char *[]){"array", "coordinate", nullptr});
    int field = scan_choice(&line, fields);
    int symmetry = scan_choice(&line, symmetries);
    if (object < 0 || storage < 0 || field < 0 || symmetry < 0 || (field == PATTERN && !storage) ||
        (field == UNSIGNED && symmetry == SKEW_SYMMETRIC))
        return fail_at(
            error, 1,
            "the banner is not understood; write 'matrix', 'coordinate' or 'array', a type such as "
            "'real', and a symmetry such as 'general'");
    matrix->is_coordinate = storage;
    matrix->is_pattern = field == PATTERN;
    matrix->symmetry = (enum symmetry)symmetry;
    matrix->dtype = field == INTEGER ? DTYPE_I64 : field == UNSIGNED ? DTYPE_U64 : DTYPE_F64;
    matrix->parts = field == COMPLEX ? 2 : 1;
    return true;
}

static bool parse_sizes(struct mtx *matrix, struct span line, uint64_t number, struct error *error)
{
    if (!scan_count_word(&line, &matrix->rows) || !scan_count_word(&line, &matrix->columns) ||
        (matrix->is_coordinate && !scan_count_word(&line, &matrix->line_count)) || !is_all_blank(line))
        return fail_at(error, number, "the sizes are malformed; write the numbers of rows%s",
                       matrix->is_coordinate ? ", columns and entries" : " and columns");
    uint64_t n = matrix->rows;
    if ((uint128)n * matrix->columns > INT64_MAX / (2 * sizeof(double)))
        return fail_at(error, number, "the matrix has over 2^59 elements; check its sizes");
    if (matrix->symmetry != GENERAL && n != matrix->columns)
        return fail_at(error, number,
                       "a matrix with a symmetry must be square; check the banner and the sizes");
    if (!matrix->is_coordinate)
        matrix->line_count = matrix->symmetry == GENERAL          ? n * matrix->columns
                             : matrix->symmetry == SKEW_SYMMETRIC ? n * (n - 1) / 2
                                                                  : n * (n + 1) / 2;
    return true;
}

static bool parse_header(struct mtx *matrix, struct source *source, struct error *error)
{
    struct header_lines lines = {source, 0};
    struct span line;
    TRY(header_next_line(&lines, &line, error) && parse_banner(matrix, line, error));
    do
        TRY(header_next_line(&lines, &line, error));
    while (scan_token(&line, "%") || !line.size);
    TRY(parse_sizes(matrix, line, lines.number, error) && source_spool(source, error));
    matrix->body = (struct span){source_mapped(source), source_remaining(source)};
    matrix->first_line = lines.number + 1;
    return true;
}

static bool mtx_open(struct input *input, const struct member *, struct array *array, struct error *error)
{
    unsigned threads = input->options->threads;
    struct mtx *matrix = allocate(1, sizeof *matrix, error);
    TRY(matrix);
    if (!parse_header(matrix, array->source, error) || !mtx_parse(matrix, threads, error) ||
        (matrix->is_coordinate && !mtx_sort(matrix, threads, error))) {
        mtx_free(matrix);
        return false;
    }
    snprintf(array->details, sizeof array->details, "%s, %" PRIu64 " stored entries",
             matrix->is_coordinate ? "coordinate" : "array", matrix->line_count);
    array->sparse = matrix->is_coordinate ? &matrix->sparse : nullptr;
    struct dense_layout layout = {
        .shape = {2, {matrix->rows, matrix->columns}},
        .dtype = matrix->dtype,
        .is_complex = matrix->parts == 2,
        .fortran_order = !matrix->is_coordinate,
    };
    return input_replace_source(input, array, mtx_into_source(matrix, threads, error)) &&
           dense_open(array, &layout, error);
}

const struct reader mtx_reader = {.open = mtx_open};
