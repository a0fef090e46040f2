// Elements with no header, which the options describe.
#include <inttypes.h>

#include "input/dense.h"
#include "input/formats/readers.h"

static bool fit_square(struct source *source, enum dtype dtype, struct shape *shape, struct error *error)
{
    TRY(source_spool(source, error));
    uint64_t bytes = source_remaining(source);
    uint64_t side = (uint64_t)round(sqrt((double)bytes / (double)dtype_size(dtype)));
    *shape = (struct shape){2, {side, side}};
    return side * side * dtype_size(dtype) == bytes ||
           fail(error, "%" PRIu64 " bytes are no square matrix of %s; check --dtype and --offset", bytes,
                dtype_name(dtype));
}

static bool raw_open(struct input *input, const struct member *, struct array *array, struct error *error)
{
    const struct read_options *options = input->options;
    if (!options->has_dtype)
        return fail(error,
                    "binary data of no known format; if it is raw, give its type with --dtype, such as "
                    "--dtype float32");
    uint64_t skipped;
    TRY(source_skip(array->source, options->offset, &skipped, error));
    if (skipped < options->offset)
        return fail(error, "has only %" PRIu64 " bytes; check --offset", skipped);
    struct shape shape = options->shape.rank ? options->shape : options->raw_shape;
    if (shape.rank == 2 && shape.sizes[0] == UNKNOWN_SIZE && shape.sizes[1] == UNKNOWN_SIZE)
        TRY(fit_square(array->source, options->dtype, &shape, error));
    struct dense_layout layout = {
        .shape = shape.rank ? shape : (struct shape){1, {UNKNOWN_SIZE}},
        .dtype = options->dtype,
        .big_endian = options->big_endian,
        .fortran_order = options->fortran_order,
    };
    return dense_open(array, &layout, error);
}

const struct reader raw_reader = {.open = raw_open};
