// Times the factorisation of a matrix that is already on the card, beside cuSOLVER's getrf.
// Usage: lu-on-card ORDER...    Prints a JSON object for each order, with median times in seconds.
#include <cusolverDn.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/parallel.h"
#include "common/lu_order.h"
#include "cuda/device.h"
#include "cuda/lu/lu.h"

#define MOST_RUNS 9
#define FILL_THREADS 16

#define CUSOLVER_TRY(call, error) TRY((call) == CUSOLVER_STATUS_SUCCESS || fail(error, "%s failed", #call))

struct bench {
    size_t n;
    cusolverDnHandle_t cusolver;
    double *entries, *diagonal;
    int32_t *pivots, *peer_pivots;
    struct gpu_lu *lu;
    struct {
        void *original, *matrix, *work, *pivots, *info;
    } card;
};

// Uniform in (-1, 1).
static bool fill_column(void *context, uint64_t column, unsigned, struct error *)
{
    const struct bench *bench = context;
    for (size_t at = column * bench->n; at < (column + 1) * bench->n; at++)
        bench->entries[at] = lu_probe(at) - copysign(1, lu_probe(at));
    return true;
}

static bool set_up(struct bench *bench, struct error *error)
{
    size_t n = bench->n, bytes = n * n * sizeof(double);

    TRY(bench->lu = gpu_lu_create(n, 0, error));
    TRY(bench->entries = allocate(n * n, sizeof(double), error));
    TRY(bench->diagonal = allocate(n, sizeof(double), error));
    TRY(bench->pivots = allocate(n, sizeof(int32_t), error));
    TRY(bench->peer_pivots = allocate(n, sizeof(int32_t), error));
    TRY(parallel_for(FILL_THREADS, n, fill_column, bench, error));
    CUDA_TRY(cudaMalloc(&bench->card.original, bytes), error);
    CUDA_TRY(cudaMalloc(&bench->card.matrix, bytes), error);
    CUDA_TRY(cudaMalloc(&bench->card.pivots, n * sizeof(int)), error);
    CUDA_TRY(cudaMalloc(&bench->card.info, sizeof(int)), error);
    CUDA_TRY(cudaMemcpy(bench->card.original, bench->entries, bytes, cudaMemcpyHostToDevice), error);
    int work;
    CUSOLVER_TRY(cusolverDnDgetrf_bufferSize(bench->cusolver, n, n, bench->card.matrix, n, &work), error);
    return CUDA_OK(cudaMalloc(&bench->card.work, work * sizeof(double)), error);
}

static void tear_down(struct bench *bench)
{
    void *on_card[] = {bench->card.original, bench->card.matrix, bench->card.work, bench->card.pivots,
                       bench->card.info};
    for (size_t i = 0; i < COUNT_OF(on_card); i++)
        cudaFree(on_card[i]);
    gpu_lu_free(bench->lu);
    free(bench->entries);
    free(bench->diagonal);
    free(bench->pivots);
    free(bench->peer_pivots);
}

// Each gets the matrix in the order that it prefers. Our time includes fetching the pivots and the diagonal.
static bool time_ours(struct bench *bench, double *time, struct error *error)
{
    struct tile columns = {
        {true, 0, 0, bench->n, bench->n}, DTYPE_F64, bench->n, bench->card.original, nullptr, nullptr};
    TRY(gpu_lu_put_tile(bench->lu, &columns, nullptr, error));
    CUDA_TRY(cudaDeviceSynchronize(), error);
    double start = seconds_now();
    TRY(gpu_lu_factor(bench->lu, (struct gpu_lu_progress){}, bench->pivots, bench->diagonal, error));
    *time = seconds_now() - start;
    return true;
}

static bool time_cusolver(struct bench *bench, double *time, struct error *error)
{
    size_t n = bench->n;
    CUDA_TRY(cudaMemcpy(bench->card.matrix, bench->card.original, n * n * sizeof(double),
                        cudaMemcpyDeviceToDevice),
             error);
    CUDA_TRY(cudaDeviceSynchronize(), error);
    double start = seconds_now();
    CUSOLVER_TRY(cusolverDnDgetrf(bench->cusolver, n, n, bench->card.matrix, n, bench->card.work,
                                  bench->card.pivots, bench->card.info),
                 error);
    CUDA_TRY(cudaDeviceSynchronize(), error);
    *time = seconds_now() - start;
    return CUDA_OK(
        cudaMemcpy(bench->peer_pivots, bench->card.pivots, n * sizeof(int), cudaMemcpyDeviceToHost), error);
}

static int ascending(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static bool median_time(bool (*run)(struct bench *, double *, struct error *), struct bench *bench,
                        double *median, struct error *error)
{
    double times[MOST_RUNS];
    size_t runs = bench->n > 10000 ? 3 : MOST_RUNS;
    TRY(run(bench, &times[0], error)); // loads the kernels
    for (size_t i = 0; i < runs; i++)
        TRY(run(bench, &times[i], error));
    qsort(times, runs, sizeof *times, ascending);
    *median = times[runs / 2];
    return true;
}

static bool measure(struct bench *bench, struct error *error)
{
    double ours, peer;
    TRY(set_up(bench, error));
    TRY(median_time(time_ours, bench, &ours, error));
    TRY(median_time(time_cusolver, bench, &peer, error));
    for (size_t k = 0; k < bench->n; k++)
        if (bench->pivots[k] + 1 != bench->peer_pivots[k])
            return fail(error, "order %zu: pivot %zu is not cuSOLVER's", bench->n, k);
    printf("{\"n\":%zu,\"arrstat\":%.6f,\"cusolver\":%.6f}\n", bench->n, ours, peer);
    return fflush(stdout) == 0 || fail(error, "cannot write the results");
}

static bool measure_all(char **orders, struct error *error)
{
    TRY(gpu_start(error));
    cusolverDnHandle_t cusolver;
    CUSOLVER_TRY(cusolverDnCreate(&cusolver), error);
    bool measured = true;
    for (; measured && *orders; orders++) {
        struct bench bench = {.n = strtoull(*orders, nullptr, 10), .cusolver = cusolver};
        measured = bench.n ? measure(&bench, error) : fail(error, "%s is not an order", *orders);
        tear_down(&bench);
    }
    cusolverDnDestroy(cusolver);
    return measured;
}

int main(int argc, char **argv)
{
    struct error error = {.message = "name the orders to time, such as 1024 5000"};
    if (argc > 1 && measure_all(argv + 1, &error))
        return STATUS_OK;
    fprintf(stderr, "lu-on-card: %s\n", error.message);
    return STATUS_TROUBLE;
}
