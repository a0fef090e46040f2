#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/cgroup.h"
#include "base/integers.h"
#include "base/memory.h"

unsigned available_cpus(void)
{
    cpu_set_t allowed;
    long cpus =
        sched_getaffinity(0, sizeof allowed, &allowed) ? sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&allowed);
    return cpus > 1 ? (unsigned)smaller(smaller(cpus, MAX_THREADS), cgroup_cpu_limit()) : 1;
}

// The workers from `first` to `end`.
struct team {
    void (*task)(void *context, unsigned worker);
    void *context;
    unsigned first, end;
};

// Each thread starts half of its team, so the last one starts after log2(threads) creations.
static void *run_team(void *argument)
{
    const struct team *team = argument;
    if (team->end - team->first <= 1) {
        team->task(team->context, team->first);
        return nullptr;
    }
    struct team lower = *team;
    struct team upper = *team;
    lower.end = upper.first = (team->first + team->end + 1) / 2;

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 2 * MIB);
    pthread_t thread;
    bool started = !pthread_create(&thread, &attributes, run_team, &upper);
    pthread_attr_destroy(&attributes);
    run_team(&lower);
    if (started)
        pthread_join(thread, nullptr);
    return nullptr;
}

void parallel_run(unsigned threads, void (*task)(void *context, unsigned worker), void *context)
{
    run_team(&(struct team){task, context, 0, threads});
}

struct loop {
    parallel_step step;
    void *context;
    uint64_t count;
    _Atomic uint64_t next, failed_at;
    pthread_mutex_t lock;
    struct error *error;
};

static void run_loop(void *argument, unsigned worker)
{
    struct loop *loop = argument;
    struct error error;
    while (loop->failed_at == UINT64_MAX) {
        uint64_t index = loop->next++;
        if (index >= loop->count)
            return;
        if (loop->step(loop->context, index, worker, &error))
            continue;
        pthread_mutex_lock(&loop->lock);
        if (index < loop->failed_at) {
            loop->failed_at = index;
            *loop->error = error;
        }
        pthread_mutex_unlock(&loop->lock);
    }
}

bool parallel_for(unsigned threads, uint64_t count, parallel_step step, void *context, struct error *error)
{
    struct loop loop = {step, context, count, 0, UINT64_MAX, PTHREAD_MUTEX_INITIALIZER, error};
    parallel_run((unsigned)smaller(threads, count), run_loop, &loop);
    return loop.failed_at == UINT64_MAX;
}
