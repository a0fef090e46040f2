// Which device does the work.
#pragma once

#include "base/error.h"

enum device { DEVICE_AUTO, DEVICE_CPU, DEVICE_GPU };

struct shard {
    uint64_t index, count; // count is 0 without --shard
};

struct engine {
    enum device device;
    bool is_chosen;   // `device` is what engine_choose() has already answered and explained
    unsigned threads; // at least 1
    struct shard shard;
    uint64_t chunk_bytes; // 0 lets the engine choose; tests set it, also through ARRSTAT_CHUNK_BYTES

    // In a batch, for DEVICE_AUTO.
    bool is_beside_others; // small arrays that run side by side stay on the CPU
    double work_ahead;     // how many times as much work follows, and would share the start of CUDA
};

// How long each engine would take, once CUDA has started.
struct estimate {
    double cpu_seconds, gpu_seconds;
};

// Sets `*use_gpu`, and says why under --verbose. Touches the driver only if the GPU is asked for or would
// win. Fails only under DEVICE_GPU.
bool engine_choose(const struct engine *engine, struct estimate estimate, const char *file, bool *use_gpu,
                   struct error *error);

// Work that gives the card nothing to do still fails under --device gpu if there is none.
bool engine_require_device(const struct engine *engine, struct error *error);
