// Elements with no header, which the options describe.
#include <inttypes.h>

#include "input/dense.h"
#include "input/formats/readers.h"

static bool raw_open(struct input *input, const struct member *member, struct array *array,
                     struct error *error)
{
    (void)member;
    const struct read_options *options = input->options;
    if (!options->has_dtype)
        return fail(error,
                    "binary data of no known format; if it is raw, give its type with --dtype, such as "
                    "--dtype float32");
    uint64_t skipped;
    TRY(source_skip(array->source, options->offset, &skipped, error));
    if (skipped < options->offset)
        return fail(error, "has only %" PRIu64 " bytes; check --offset", skipped);
    struct dense_layout layout = {
        .shape = options->shape.rank ? options->shape : (struct shape){1, {UNKNOWN_SIZE}},
        .dtype = options->dtype,
        .big_endian = options->big_endian,
        .fortran_order = options->fortran_order,
    };
    return dense_open(array, &layout, error);
}

const struct reader raw_reader = {.open = raw_open};
