// The cost model of a streaming job: its device, its workers and the size of its chunks.
#pragma once

#include "engine/engine.h"
#include "input/array.h"

struct plan {
    bool use_gpu;
    unsigned workers;
    size_t chunk_bytes[2];
};

// In both of these, `arrays[1]` may be nullptr.
struct estimate estimate_stream(struct array *const arrays[2], unsigned threads);
bool plan_stream(struct array *const arrays[2], const struct engine *engine, struct plan *plan,
                 struct error *error);
