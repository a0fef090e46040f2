#include "lu/cost.h"

#include "lu/cpu_factor.h"
#if ARRSTAT_CUDA
#include "cuda/device.h"
#endif

// Fitted to the times in docs/performance.md.
#define THREAD_BYTE_RATE 8e9
#define MEMORY_BYTE_RATE 100e9
#define CPU_PASSES 14 // over the matrix: page faults, loading, the surveys and the condition estimate
#define LINK_BYTE_RATE 35e9
#define DOWNLOAD_BYTE_RATE 10e9
#define GPU_SETUP_SECONDS 0.03
#define GPU_SECONDS_A_COLUMN 3e-6

static double thread_flops(void)
{
#ifdef __x86_64__
    static const double by_isa[] = {1e9, 32e9, 55e9};
    return by_isa[isa_current()];
#else
    return 16e9;
#endif
}

struct estimate estimate_lu(const struct array *array, struct problem problem, double gpu_flops)
{
    double n = (double)problem.n;
    double flops = n * n * (2 * n / 3 + 4 * (double)problem.sides);
    double bytes = n * n * sizeof(double);
    double stored_bytes = n * n * (double)dtype_size(array->schema.dtype);
    double fetched_bytes = problem.reads_factors * bytes + 4 * n * (double)problem.sides * sizeof(double);
    double threads = choose_blocking(problem.n, problem.threads).threads;
    double host_rate = fmin(threads * THREAD_BYTE_RATE, MEMORY_BYTE_RATE);
    return (struct estimate){
        .cpu_seconds = flops / (threads * thread_flops()) + CPU_PASSES * bytes / host_rate,
        .gpu_seconds = GPU_SETUP_SECONDS + stored_bytes / fmin(host_rate, LINK_BYTE_RATE) +
                       flops / gpu_flops + n * GPU_SECONDS_A_COLUMN + fetched_bytes / DOWNLOAD_BYTE_RATE,
    };
}

double card_flops(void)
{
#if ARRSTAT_CUDA
    // Only data-centre chips, whose capabilities these are, have more than two FP64 units a multiprocessor.
    struct error error;
    const struct gpu *gpu = gpu_start(&error);
    if (gpu && gpu->capability != 90 && gpu->capability != 100)
        return gpu->multiprocessors * (gpu->capability == 80 ? 130e9 : 6e9);
#endif
    return FAST_CARD_FLOPS;
}
