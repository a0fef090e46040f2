#include "engine/engine.h"

#include <stdatomic.h>
#include <stddef.h>

#include "base/log.h"
#if ARRSTAT_CUDA
#include "cuda/device.h"
#endif

// Starting CUDA, pinning the ring, and ending both as the process exits.
#define CUDA_START_SECONDS 0.3

static atomic_bool cuda_is_started;

static const char *start_gpu(struct error *error)
{
#if ARRSTAT_CUDA
    const struct gpu *gpu = gpu_start(error);
    cuda_is_started = gpu != nullptr;
    return gpu ? gpu->name : nullptr;
#else
    error_set(error, 0,
              "no usable GPU (built without CUDA); use --device cpu, or build again with nvcc on the PATH");
    return nullptr;
#endif
}

bool engine_choose(const struct engine *engine, struct estimate estimate, const char *file, bool *use_gpu,
                   struct error *error)
{
    *use_gpu = engine->is_chosen && engine->device == DEVICE_GPU;
    if (engine->is_chosen)
        return true;
    if (engine->device == DEVICE_CPU || (engine->device == DEVICE_AUTO && engine->is_beside_others)) {
        log_detail(file, "device: CPU, %u threads, %s", engine->threads,
                   engine->device == DEVICE_CPU ? "as asked" : "beside other small files");
        return true;
    }
    if (engine->device == DEVICE_GPU) {
        const char *name = start_gpu(error);
        TRY(name);
        log_detail(file, "device: %s, as asked", name);
        *use_gpu = true;
        return true;
    }
    double cpu = estimate.cpu_seconds;
    double gpu = estimate.gpu_seconds + (cuda_is_started ? 0 : CUDA_START_SECONDS / (1 + engine->work_ahead));
    struct error why_not = {.message = "the GPU would be slower"};
    const char *name = gpu < cpu ? start_gpu(&why_not) : nullptr;
    log_detail(file, "device: %s; expected %.3g s on %u threads and %.3g s on a GPU%s%s", name ? name : "CPU",
               cpu, engine->threads, gpu, name ? "" : "; ", name ? "" : why_not.message);
    *use_gpu = name != nullptr;
    return true;
}

bool engine_require_device(const struct engine *engine, struct error *error)
{
    bool use_gpu;
    return engine->device != DEVICE_GPU ||
           engine_choose(engine, (struct estimate){0, 0}, nullptr, &use_gpu, error);
}
