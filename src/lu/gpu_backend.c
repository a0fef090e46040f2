#include <stdlib.h>

#include "base/parallel.h"
#include "cuda/lu/lu.h"
#include "engine/stream.h"
#include "lu/backend.h"
#include "lu/load.h"

#define DOWNLOAD_BYTES (8 * MIB)

struct card_lu {
    struct problem problem;
    struct gpu_lu *card;
    struct matrix factors; // fetched only if they are asked for
};

static void destroy(void *state)
{
    struct card_lu *lu = state;
    gpu_lu_free(lu->card);
    matrix_free(&lu->factors);
    free(lu);
}

static void *create(struct problem problem, struct error *error)
{
    struct card_lu *lu = host_has_room(problem, problem.reads_factors ? problem.n : 0, error)
                             ? allocate(1, sizeof *lu, error)
                             : nullptr;
    if (!lu)
        return nullptr;

    *lu = (struct card_lu){.problem = problem, .card = gpu_lu_create(problem.n, problem.sides, error)};
    if (lu->card)
        return lu;
    destroy(lu);
    return nullptr;
}

static bool put_host_tile(void *state, unsigned, const struct tile *tile, struct error *error)
{
    const struct card_lu *lu = state;
    struct tile clipped;
    return !clip_tile(tile, lu->problem.n, &clipped) || gpu_lu_put_host_tile(lu->card, &clipped, error);
}

static bool put_tile(void *state, const struct tile *tile, struct CUstream_st *stream, struct error *error)
{
    const struct card_lu *lu = state;
    struct tile clipped;
    return !clip_tile(tile, lu->problem.n, &clipped) || gpu_lu_put_tile(lu->card, &clipped, stream, error);
}

static bool load(void *state, struct array *array, const struct engine *engine, struct error *error)
{
    static const struct reducer loader = {.consume = put_host_tile, .consume_on_gpu = put_tile};
    struct engine on_gpu = *engine;
    on_gpu.device = DEVICE_GPU;
    on_gpu.is_chosen = true;
    return stream_reduce(array, nullptr, &loader, state, &on_gpu, error);
}

static bool survey(void *state, struct survey *survey, struct error *error)
{
    const struct card_lu *lu = state;
    struct gpu_lu_survey found;
    TRY(gpu_lu_survey(lu->card, &found, error));
    *survey = (struct survey){found.largest, found.first_non_finite == UINT64_MAX, found.first_non_finite,
                              found.non_finite};
    return true;
}

static bool sum_columns(void *state, double scale, double *sums, double *probes, struct error *error)
{
    const struct card_lu *lu = state;
    return gpu_lu_column_norms(lu->card, scale, sums, probes, error);
}

static bool factor(void *state, int32_t *pivots, double *diagonal, struct error *error)
{
    struct card_lu *lu = state;
    return gpu_lu_factor(lu->card, (struct gpu_lu_progress){show_factoring, &lu->problem}, pivots, diagonal,
                         error);
}

static bool solve(void *state, bool transposed, double scale, const struct matrix *sides, struct error *error)
{
    const struct card_lu *lu = state;
    return gpu_lu_solve(lu->card, transposed, scale, sides->whole.data, sides->columns, error);
}

static bool subtract_product(void *state, const struct matrix *x, const struct matrix *sides,
                             struct error *error)
{
    const struct card_lu *lu = state;
    return gpu_lu_residual(lu->card, x->whole.data, sides->whole.data, sides->columns, error);
}

static size_t rows_a_download(size_t n)
{
    return divide_up(DOWNLOAD_BYTES / sizeof(double), n);
}

static bool download(void *context, uint64_t index, unsigned, struct error *error)
{
    const struct card_lu *lu = context;
    size_t rows = rows_a_download(lu->problem.n);
    size_t first = index * rows;
    return gpu_lu_get_rows(lu->card, first, smaller(rows, lu->problem.n - first),
                           matrix_at(&lu->factors, first, 0), error);
}

static const struct matrix *factors(void *state, struct error *error)
{
    struct card_lu *lu = state;
    size_t n = lu->problem.n;
    if (!matrix_create_plain(&lu->factors, n, n, error))
        return nullptr;
    matrix_touch(&lu->factors, lu->problem.threads);
    return parallel_for(lu->problem.threads, divide_up(n, rows_a_download(n)), download, lu, error)
               ? &lu->factors
               : nullptr;
}

const struct backend gpu_backend = {create,           load,    survey, sum_columns, factor, solve,
                                    subtract_product, factors, destroy};
