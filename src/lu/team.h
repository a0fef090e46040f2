// How LU's threads share work and wait for each other.
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

// Runs a step that cannot fail for each index. Indices are handed out in ascending order, so a step may wait
// for a lower one.
void team_share(unsigned threads, size_t count, void (*step)(const void *context, size_t index),
                const void *context);

// How many of `threads` save more than they cost to start, for work as long as reading so many doubles once.
unsigned threads_worth(double entries, unsigned threads);

// Tells waiting threads that something has changed.
struct beacon {
    _Atomic unsigned flashes, sleepers;
    pthread_mutex_t lock;
    pthread_cond_t woken;
};

#define BEACON_INITIALIZER {0, 0, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER}

// Read `flashes`, find that there is nothing to do, and then wait with what was read.
void beacon_wait(struct beacon *beacon, unsigned seen);
void beacon_flash(struct beacon *beacon);
