#include "lu/team.h"

#include "base/integers.h"
#include "base/log.h"
#include "base/parallel.h"

// Most waits are shorter than this, and than falling asleep and being woken.
#define SPIN_SECONDS 200e-6
#define ENTRIES_A_THREAD 250e3

struct shares {
    void (*step)(const void *context, size_t index);
    const void *context;
    size_t count;
    _Atomic size_t next;
};

static void take_shares(void *argument, unsigned)
{
    struct shares *shares = argument;
    for (size_t index = shares->next++; index < shares->count; index = shares->next++)
        shares->step(shares->context, index);
}

void team_share(unsigned threads, size_t count, void (*step)(const void *context, size_t index),
                const void *context)
{
    parallel_run((unsigned)smaller(threads, count), take_shares, &(struct shares){step, context, count, 0});
}

unsigned threads_worth(double entries, unsigned threads)
{
    return (unsigned)fmin(threads, entries / ENTRIES_A_THREAD + 1);
}

void beacon_wait(struct beacon *beacon, unsigned seen)
{
    for (double until = seconds_now() + SPIN_SECONDS; seconds_now() < until;)
        if (beacon->flashes != seen)
            return;
    pthread_mutex_lock(&beacon->lock);
    beacon->sleepers++;
    while (beacon->flashes == seen)
        pthread_cond_wait(&beacon->woken, &beacon->lock);
    beacon->sleepers--;
    pthread_mutex_unlock(&beacon->lock);
}

void beacon_flash(struct beacon *beacon)
{
    beacon->flashes++;
    if (!beacon->sleepers)
        return;
    pthread_mutex_lock(&beacon->lock);
    pthread_cond_broadcast(&beacon->woken);
    pthread_mutex_unlock(&beacon->lock);
}
