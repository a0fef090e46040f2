#include "lu/sides.h"

#include <inttypes.h>

#include "input/input.h"
#include "lu/load.h"

static bool check_height(uint64_t rows, size_t n, struct error *error)
{
    return rows == n || rows == UNKNOWN_SIZE ||
           fail(error,
                "has %" PRIu64
                " rows, and the matrix has %zu; give each right-hand side as a column of %zu numbers",
                rows, n, n);
}

static bool read_array(struct array *array, size_t n, const struct engine *engine, struct sides *sides,
                       struct error *error)
{
    uint64_t rows;
    uint64_t columns;
    TRY(measure_matrix(array, &rows, &columns, error) && check_height(rows, n, error));
    sides->can_be_read_again = can_be_read_again(array);
    bool is_vector = array->schema.shape.rank < 2 || (columns == 1 && !strcmp(array->format, "raw"));
    sides->shape = (struct shape){is_vector ? 1 : 2, {n, columns}};
    TRY(matrix_create_plain(&sides->matrix, n, columns, error));
    TRY(load_matrix(array, &sides->matrix, engine, error));
    TRY(check_height(shape_rows(&array->schema.shape), n, error));
    return isfinite(lu_scan_kernels()->largest(sides->matrix.whole.data, n * columns)) ||
           refuse_non_finite(array, find_non_finite(&sides->matrix), error);
}

static bool read_input(struct input *input, size_t n, const struct engine *engine, struct sides *sides,
                       struct error *error)
{
    if (input->count != 1)
        return fail(error, "holds %zu arrays; pick the right-hand sides with --solve FILE:NAME",
                    input->count);
    struct array array;
    TRY(input_open_array(input, 0, &array, error));
    bool succeeded = read_array(&array, n, engine, sides, error);
    array_close(&array);
    return succeeded;
}

bool read_sides(const char *argument, size_t n, const struct read_options *options,
                const struct engine *engine, struct sides *sides, struct error *error)
{
    struct read_options own = *options;
    own.shape.rank = 0;
    own.raw_shape = (struct shape){2, {n, UNKNOWN_SIZE}};
    own.format = own.columns = own.text_columns = nullptr;
    struct input input;
    TRY(input_open(&input, argument, &own, error));
    bool succeeded = read_input(&input, n, engine, sides, error) || fail_in(error, input.file);
    input_close(&input);
    return succeeded;
}
