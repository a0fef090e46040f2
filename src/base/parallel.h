// Threads. Calls may nest.
#pragma once

#include "base/error.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MAX_THREADS 1024

// The CPUs that affinity and the cgroup quota allow.
unsigned available_cpus(void);

// Runs `task` on up to `threads` threads at once, the caller as worker 0, and waits for them. The system may
// refuse threads, so workers must claim their work and never wait for a worker that has claimed none.
void parallel_run(unsigned threads, void (*task)(void *context, unsigned worker), void *context);

// Hands out indices in ascending order. After a failure no more are started, and the lowest index's error is
// kept.
typedef bool (*parallel_step)(void *context, uint64_t index, unsigned worker, struct error *error);
bool parallel_for(unsigned threads, uint64_t count, parallel_step step, void *context, struct error *error);

#ifdef __cplusplus
}
#endif
