#include "lu/lu.h"

#include "base/log.h"
#include "commands/batch.h"
#include "commands/commands.h"
#include "commands/reducing.h"
#include "output/array_file.h"
#include "output/spell.h"

static const struct {
    const char *name, *meaning;
} statuses[] = {
    [LU_OK] = {"ok", nullptr},
    [LU_SINGULAR] = {"singular", "a pivot is zero, so A·X = B has no unique solution"},
    [LU_INACCURATE] = {"inaccurate", "the residual is over 2^-26, so the results do not fit this matrix"},
    [LU_ILL_CONDITIONED] = {"ill-conditioned",
                            "rcond is under 2^-52, so a solution may have no correct digit"},
};

static void read_matrix(const void *matrix, uint64_t first, size_t count, void *out)
{
    matrix_read(matrix, first, count, out);
}

static void read_pivots(const void *pivots, uint64_t first, size_t count, void *out)
{
    for (size_t i = 0; i < count; i++)
        ((int64_t *)out)[i] = ((const int32_t *)pivots)[first + i];
}

static void read_order(const void *order, uint64_t first, size_t count, void *out)
{
    memcpy(out, (const int64_t *)order + first, count * sizeof(int64_t));
}

// Those that go to files, or the one that is printed: that comes last, so that no failure can follow it.
static bool write_arrays(const struct job *job, const struct lu *lu, bool printed, bool *prints_array,
                         struct error *error)
{
    const struct lu_options *options = &job->options->lu;
    struct shape vector = {1, {lu->n}};
    const struct {
        const char *path;
        struct array_data data;
    } arrays[] = {
        {options->factors, {DTYPE_F64, {2, {lu->n, lu->n}}, read_matrix, lu->factors}},
        {options->pivots, {DTYPE_I64, vector, read_pivots, lu->pivots}},
        {options->perm, {DTYPE_I64, vector, read_order, lu->order}},
        {options->solve ? job->options->output.output : nullptr,
         {DTYPE_F64, lu->sides.shape, read_matrix, lu->x.rows ? &lu->x : nullptr}},
    };
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        bool is_printed = arrays[i].path && !strcmp(arrays[i].path, "-");
        *prints_array |= is_printed;
        if (arrays[i].path && is_printed == printed && arrays[i].data.context)
            TRY(array_file_write(arrays[i].path, &arrays[i].data, job->engine.threads, error));
    }
    return true;
}

struct report {
    const struct array *array;
    const struct field *fields;
    size_t field_count;
    enum lu_status status;
};

static void write_report(const void *context, FILE *out)
{
    const struct report *report = context;
    print_array_name(report->array->file, report->array->name, out);
    fprintf(out, ": %s", statuses[report->status].name);
    if (report->status != LU_OK)
        fprintf(out, ": %s", statuses[report->status].meaning);
    fputc('\n', out);
    for (const struct field *field = report->fields; field < report->fields + report->field_count; field++) {
        char text[NUMBER_CHARS] = "outside a double's range";
        if (field->value.kind == VALUE_INTEGER)
            spell_integer(field->value.integer, text);
        else if (field->value.kind == VALUE_FLOAT)
            spell_float(field->value.real, text);
        else if (strcmp(field->name, "det") != 0)
            continue;
        fprintf(out, "  %-10s  %s\n", field->name, text);
    }
}

// Stands in for the report when an array is printed, so that the array can be piped.
static void note_status(const void *context, FILE *)
{
    const struct report *report = context;
    if (report->status != LU_OK)
        log_note(report->array->file, "%s: %s", statuses[report->status].name,
                 statuses[report->status].meaning);
}

static struct value float_or(double real, enum value_kind otherwise)
{
    return isnan(real) ? (struct value){.kind = otherwise} : float_value(real);
}

static bool emit(const struct job *job, const struct array *array, const struct lu *lu, bool prints_array,
                 struct error *error)
{
    const struct determinant *determinant = &lu->determinant;
    const struct field fields[] = {
        {"n", integer_value(lu->n)},
        {"status", text_value(statuses[lu->status].name)},
        {"sign", integer_value(determinant->sign)},
        {"logabsdet", float_value(determinant->log_magnitude)},
        {"det", float_or(determinant->is_in_range ? determinant->value : NAN, VALUE_ABSENT)},
        {"rcond", float_value(lu->rcond)},
        {"growth", float_or(lu->growth, VALUE_ABSENT)},
        {"swaps", integer_value(determinant->swaps)},
        {"zero_pivot",
         determinant->sign ? (struct value){.kind = VALUE_NO_INDEX} : integer_value(determinant->zero_pivot)},
        {"residual", float_or(lu->residual, job->options->lu.solve ? VALUE_ABSENT : VALUE_OMITTED)},
    };
    struct result result = {
        .command = "lu",
        .fields = fields,
        .field_count = COUNT_OF(fields),
        .report = prints_array ? note_status : write_report,
        .report_context = &(struct report){array, fields, COUNT_OF(fields), lu->status},
    };
    return emit_reduced(job->printer, array, result, error);
}

static bool factor_array(const struct job *job, struct array *array, enum status *status, struct error *error)
{
    const struct lu_options *options = &job->options->lu;
    struct lu_request request = {options->solve, options->check, options->factors != nullptr};
    struct lu lu;
    bool prints_array = false;
    bool succeeded = lu_run(&lu, array, request, &job->engine, error) &&
                     write_arrays(job, &lu, false, &prints_array, error) &&
                     emit(job, array, &lu, prints_array, error) &&
                     write_arrays(job, &lu, true, &prints_array, error);
    if (succeeded && lu.status != LU_OK)
        *status = STATUS_NO;
    lu_free(&lu);
    return succeeded;
}

enum status run_lu(const struct options *options, struct printer *printer)
{
    struct options square = *options;
    square.read.raw_shape = (struct shape){2, {UNKNOWN_SIZE, UNKNOWN_SIZE}};
    return run_on_each_array(&square, printer, factor_array);
}
