#include "compare/operands.h"

struct read_options read_options_for(enum side side, const struct read_options *read,
                                     const struct compare_options *options)
{
    struct read_options own = *read;
    if (side == EXPECTED && options->has_expected_dtype) {
        own.has_dtype = true;
        own.dtype = options->expected_dtype;
    }
    return own;
}

bool operands_open(struct operand *operands, const char *const *arguments, const struct read_options *read,
                   const struct compare_options *options, struct error *error)
{
    for (int side = 0; side < 2; side++) {
        operands[side] = (struct operand){.read = read_options_for(side, read, options)};
        operands[side].read.columns = nullptr;
        operands[side].read.shape.rank = 0;
    }
    if (!strcmp(arguments[ACTUAL], "-") && !strcmp(arguments[EXPECTED], "-"))
        return fail(error, "standard input can be only one of the two sides; name a file for the other");
    for (int side = 0; side < 2; side++)
        TRY(input_open(&operands[side].input, arguments[side], &operands[side].read, error));
    return true;
}

void operands_close(struct operand *operands)
{
    input_close(&operands[ACTUAL].input);
    input_close(&operands[EXPECTED].input);
}

bool operands_match_by_name(const struct operand *operands)
{
    const struct input *actual = &operands[ACTUAL].input;
    const struct input *expected = &operands[EXPECTED].input;
    return actual->names && expected->names && !(actual->picked_by_name && expected->picked_by_name);
}

bool check_single_arrays(const struct operand *operands, struct error *error)
{
    for (const struct operand *operand = operands; operand < operands + 2; operand++)
        if (operand->input.count > 1)
            return fail(error, "holds %zu arrays where one is needed; pick it with FILE:NAME",
                        operand->input.count) ||
                   fail_in(error, operand->input.file);
    return true;
}
