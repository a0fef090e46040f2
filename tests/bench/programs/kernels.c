// Times the reducers on one large tile that is already on the card, beside CUB. Prints a name and the median
// seconds on each line.
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "card.h"
#include "compare/values.h"
#include "reduce/reduction.h"

#define RUNS 7

static cudaStream_t stream;
static struct card_buffer data;
static size_t data_bytes;

typedef bool (*queue_work)(void *state, const struct tile *tiles, cudaStream_t stream, struct error *error);

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static bool time_work(const char *name, queue_work queue, void *state, const struct tile *tiles,
                      struct error *error)
{
    cudaEvent_t events[2];
    float milliseconds[RUNS];
    CUDA_TRY(cudaEventCreate(&events[0]), error);
    CUDA_TRY(cudaEventCreate(&events[1]), error);
    for (int run = 0; run < RUNS; run++) {
        CUDA_TRY(cudaEventRecord(events[0], stream), error);
        TRY(queue(state, tiles, stream, error));
        CUDA_TRY(cudaEventRecord(events[1], stream), error);
        CUDA_TRY(cudaEventSynchronize(events[1]), error);
        CUDA_TRY(cudaEventElapsedTime(&milliseconds[run], events[0], events[1]), error);
    }
    qsort(milliseconds, RUNS, sizeof *milliseconds, compare_floats);
    printf("%s\t%.7f\n", name, milliseconds[RUNS / 2] / 1e3);
    return CUDA_OK(cudaEventDestroy(events[0]), error) && CUDA_OK(cudaEventDestroy(events[1]), error);
}

static bool queue_cub_sum(void *, const struct tile *, cudaStream_t on, struct error *error)
{
    return cub_sum(data.data, data_bytes / sizeof(float), on, error);
}

static bool queue_cub_extremes(void *, const struct tile *, cudaStream_t on, struct error *error)
{
    return cub_argmin_argmax(data.data, data_bytes / sizeof(float), on, error);
}

// `bytes` from `offset`, as rows of `columns`.
static struct tile tile_of(enum dtype dtype, size_t columns, size_t offset, size_t bytes)
{
    return (struct tile){.region = {.lines = bytes / dtype_size(dtype) / columns, .width = columns},
                         .dtype = dtype,
                         .stride = columns,
                         .data = (char *)data.data + offset};
}

static bool time_reduction(const char *name, struct reduction *reduction, enum dtype dtype, size_t columns,
                           struct error *error)
{
    struct tile tile = tile_of(dtype, columns, 0, data_bytes);
    struct array array = {.schema = {.dtype = dtype, .shape = {2, {tile.region.lines, columns}}},
                          .selection = {columns, nullptr}};
    struct reducer reducer = reduction_reducer(reduction);
    reduction->array = &array;
    bool timed = reducer.start_on_gpu(reduction, stream, error) &&
                 time_work(name, reducer.consume_on_gpu, reduction, &tile, error);
    reduction_free(reduction);
    return timed;
}

static bool time_reductions(enum dtype dtype, size_t columns, const char *remark, struct error *error)
{
    static const char *const scopes[] = {"all", "column", "row"};
    char name[100];
    struct reduction reduction;
    for (enum scope scope = SCOPE_ALL; scope <= (columns < 100 ? SCOPE_COLUMN : SCOPE_ROW); scope++)
        for (int is_sum = 0; is_sum < 2; is_sum++) {
            snprintf(name, sizeof name, "%s %s %s%s", is_sum ? "colsum" : "minmax", scopes[scope],
                     dtype_name(dtype), remark);
            reduction_init(&reduction, is_sum ? &sum_statistic : &extremes_statistic, scope);
            // Rows long enough that their results fit the card's window.
            TRY(time_reduction(name, &reduction, dtype,
                               scope == SCOPE_ROW ? columns * 4 / smaller(dtype_size(dtype), 4) : columns,
                               error));
        }
    snprintf(name, sizeof name, "mean3 %s%s", dtype_name(dtype), remark);
    reduction_init_points(&reduction, 1, false);
    return time_reduction(name, &reduction, dtype, 3, error);
}

// Starts afresh, so that each run also has to find where the worst and the first mismatches are.
static bool compare_afresh(void *options, const struct tile *tiles, cudaStream_t on, struct error *error)
{
    struct array array = {.schema.dtype = tiles->dtype,
                          .selection.count =
                              tiles->region.transposed ? tiles->region.lines : tiles->region.width};
    struct value_comparison comparison;
    bool compared = value_comparison_init(&comparison, (struct array[]){array, array}, options, error) &&
                    compare_reducer.start(&comparison, 1, error) &&
                    compare_reducer.start_on_gpu(&comparison, on, error) &&
                    compare_reducer.consume_on_gpu(&comparison, tiles, on, error);
    value_comparison_free(&comparison);
    return compared;
}

static bool time_comparison(const char *kind, enum dtype dtype, double rtol, size_t width, bool transposed,
                            struct error *error)
{
    size_t half = data_bytes / 2 / MIB * MIB;
    struct tile tiles[] = {tile_of(dtype, width, 0, half), tile_of(dtype, width, half, half)};
    tiles[ACTUAL].region.transposed = tiles[EXPECTED].region.transposed = transposed;
    char name[100];
    snprintf(name, sizeof name, "compare %s %s", kind, dtype_name(dtype));
    return time_work(name, compare_afresh, &(struct compare_options){.rtol = rtol, .first = 10}, tiles,
                     error);
}

// Overwrites the second half of the data.
static bool time_comparisons(enum dtype dtype, struct error *error)
{
    size_t half = data_bytes / 2 / MIB * MIB;
    char *second = (char *)data.data + half;
    TRY(time_comparison("unrelated", dtype, 0, 2048, false, error));
    CUDA_TRY(cudaMemcpyAsync(second, data.data, half, cudaMemcpyDeviceToDevice, stream), error);
    TRY(time_comparison("equal", dtype, 0, 2048, false, error));
    TRY(card_copy_changed(second, data.data, half / dtype_size(dtype), dtype, stream, error));
    TRY(time_comparison("different", dtype, 0, 2048, false, error) &&
        time_comparison("tolerance", dtype, 0.02, 2048, false, error));
    return dtype != DTYPE_F32 || (time_comparison("different, 7 columns,", dtype, 0, 7, false, error) &&
                                  time_comparison("different, Fortran order,", dtype, 0, 2048, true, error));
}

static bool time_all(struct error *error)
{
    TRY(gpu_start(error) && card_buffer_reserve(&data, data_bytes, error));
    CUDA_TRY(cudaStreamCreate(&stream), error);
    for (enum dtype dtype = 0; dtype < DTYPE_COUNT; dtype++) {
        size_t count = data_bytes / dtype_size(dtype);
        TRY(card_fill(data.data, count, dtype, 0, stream, error) && time_reductions(dtype, 2048, "", error));
        TRY(time_comparisons(dtype, error));
        if (dtype != DTYPE_F32)
            continue;
        TRY(card_fill(data.data, count, dtype, 0, stream, error));
        TRY(time_work("CUB sum", queue_cub_sum, nullptr, nullptr, error));
        TRY(time_work("CUB argmin + argmax", queue_cub_extremes, nullptr, nullptr, error));
        TRY(time_reductions(dtype, 7, ", 7 columns", error));
        TRY(card_fill(data.data, count, dtype, 30, stream, error) &&
            time_reductions(dtype, 2048, ", 60 decades", error));
    }
    return true;
}

int main(int count, char **arguments)
{
    struct error error;
    data_bytes = count > 1 ? strtoull(arguments[1], nullptr, 10) : 4096 * MIB;
    if (time_all(&error))
        return STATUS_OK;
    log_error(&error);
    return STATUS_TROUBLE;
}
