#include "lu/lu.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/log.h"
#include "lu/analysis.h"
#include "lu/cost.h"
#include "lu/load.h"

#if ARRSTAT_CUDA
#define GPU_BACKEND (&gpu_backend)
#else
#define GPU_BACKEND (&cpu_backend) // engine_choose() never picks it
#endif

static bool check_square(const struct array *array, struct error *error)
{
    uint64_t rows = shape_rows(&array->schema.shape);
    uint64_t columns = array->selection.count;
    const char *advice = array->schema.columns
                             ? "see how it is read with arrstat info, or pick columns with --columns"
                             : "pick columns with --columns, or give --shape";
    if (rows != UNKNOWN_SIZE && rows != columns)
        return fail(error, "a %" PRIu64 " by %" PRIu64 " matrix is not square; %s", rows, columns, advice);
    // Each cell of a table takes a byte or more.
    if (rows == UNKNOWN_SIZE && array->input_bytes != UNKNOWN_SIZE &&
        array->input_bytes / columns < columns - 1)
        return fail(error, "the matrix is not square: it has %" PRIu64 " columns and fewer rows; %s", columns,
                    advice);
    return true;
}

static struct problem problem_of(const struct lu *lu)
{
    bool checks = lu->request.checks && !lu->request.sides;
    return (struct problem){lu->n, lu->sides.matrix.columns, checks || lu->request.keeps_factors,
                            lu->engine->threads};
}

static void release_backend(struct lu *lu)
{
    if (lu->state)
        lu->backend->destroy(lu->state);
    lu->state = nullptr;
    lu->factors = nullptr;
}

static bool take_backend(struct lu *lu, const struct backend *backend, struct error *error)
{
    release_backend(lu);
    lu->backend = backend;
    lu->state = backend->create(problem_of(lu), error);
    return lu->state;
}

static bool fall_back(struct lu *lu, const char *reason, struct error *error)
{
    log_detail(lu->array->file, "device: CPU after all: %.*s", (int)strcspn(reason, ";"), reason);
    return take_backend(lu, &cpu_backend, error);
}

static bool choose_backend(struct lu *lu, struct array *array, struct error *error)
{
    bool use_gpu;
    if (array->source)
        source_read_ahead(array->source); // while CUDA starts
    TRY(engine_choose(lu->engine, estimate_lu(array, problem_of(lu), FAST_CARD_FLOPS), array->file, &use_gpu,
                      error));
    if (!use_gpu || lu->engine->device == DEVICE_GPU)
        return take_backend(lu, use_gpu ? GPU_BACKEND : &cpu_backend, error);
    struct estimate estimate = estimate_lu(array, problem_of(lu), card_flops());
    if (estimate.cpu_seconds < estimate.gpu_seconds)
        return fall_back(lu, "this card is slow in double precision", error);
    return take_backend(lu, GPU_BACKEND, error) || fall_back(lu, error->message, error);
}

static bool analyse_copy(struct lu *lu, const struct matrix *copy, struct error *error)
{
    struct array array;
    bool is_loaded = open_matrix(copy, lu->array->file, &array, error) &&
                     lu->backend->load(lu->state, &array, lu->engine, error);
    array_close(&array);
    return is_loaded && lu_analyse(lu, error);
}

// A file is read again if the card fails. A stream cannot be, so the host keeps it for the CPU to start from.
static bool analyse_stream(struct lu *lu, struct array *array, struct error *error)
{
    struct matrix copy;
    TRY(matrix_create_plain(&copy, lu->n, lu->n, error));
    bool succeeded = load_matrix(array, &copy, lu->engine, error) && check_square(array, error) &&
                     analyse_copy(lu, &copy, error);
    if (!succeeded && error->is_gpu_fault)
        succeeded = fall_back(lu, error->message, error) && analyse_copy(lu, &copy, error);
    matrix_free(&copy);
    return succeeded;
}

static bool reserve_vectors(struct lu *lu, struct error *error)
{
    TRY(lu->pivots = allocate(lu->n, sizeof *lu->pivots, error));
    TRY(lu->order = allocate(lu->n, sizeof *lu->order, error));
    TRY(lu->vector = allocate(lu->n, sizeof *lu->vector, error));
    TRY(lu->summary.probes = allocate(lu->n, sizeof *lu->summary.probes, error));
    return true;
}

bool lu_run(struct lu *lu, struct array *array, struct lu_request request, const struct engine *engine,
            struct error *error)
{
    *lu = (struct lu){.request = request, .array = array, .engine = engine};
    uint64_t rows;
    TRY(measure_matrix(array, &rows, &lu->n, error) && check_square(array, error));
    TRY(!request.sides || read_sides(request.sides, lu->n, array->options, engine, &lu->sides, error));
    TRY(choose_backend(lu, array, error) && reserve_vectors(lu, error));
    bool can_start_again = can_be_read_again(array) && (!request.sides || lu->sides.can_be_read_again);
    if (engine->device == DEVICE_AUTO && lu->backend != &cpu_backend && !can_start_again)
        return analyse_stream(lu, array, error);
    return lu->backend->load(lu->state, array, engine, error) && check_square(array, error) &&
           lu_analyse(lu, error);
}

void lu_free(struct lu *lu)
{
    release_backend(lu);
    matrix_free(&lu->sides.matrix);
    matrix_free(&lu->x);
    free(lu->pivots);
    free(lu->order);
    free(lu->vector);
    free(lu->summary.probes);
}
