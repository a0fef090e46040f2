#include "lu/cost.h"

#include "engine/plan.h"
#include "lu/cpu_factor.h"
#if ARRSTAT_CUDA
#include "cuda/device.h"
#endif

// Fitted to the times in docs/performance.md.
#define PASSES_SECONDS_A_BYTE 0.7e-9 // one thread's page faults, surveys and condition estimate
#define THREADS_THAT_FILL_MEMORY 8
#define DOWNLOAD_BYTE_RATE 7e9
#define GPU_SETUP_SECONDS 0.03
#define GPU_SECONDS_A_COLUMN 3e-6

static double thread_flops(void)
{
#ifdef __x86_64__
    static const double by_isa[] = {1.5e9, 26e9, 52e9};
    return by_isa[isa_current()];
#else
    return 16e9;
#endif
}

struct estimate estimate_lu(struct array *array, struct problem problem, double gpu_flops)
{
    double n = (double)problem.n;
    double flops = n * n * (2 * n / 3 + 4 * (double)problem.sides);
    double bytes = n * n * sizeof(double);
    double fetched_bytes = problem.reads_factors * bytes + 4 * n * (double)problem.sides * sizeof(double);
    double threads = choose_blocking(problem.n, problem.threads).threads;
    struct estimate estimate = estimate_stream((struct array *[]){array, nullptr}, problem.threads);
    estimate.cpu_seconds += flops / (threads * thread_flops()) +
                            bytes * PASSES_SECONDS_A_BYTE / fmin(threads, THREADS_THAT_FILL_MEMORY);
    estimate.gpu_seconds +=
        GPU_SETUP_SECONDS + flops / gpu_flops + n * GPU_SECONDS_A_COLUMN + fetched_bytes / DOWNLOAD_BYTE_RATE;
    return estimate;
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
