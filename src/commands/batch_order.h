// Lets files be worked on side by side while their output appears in order. What a file prints before its
// turn is held back, up to a limit; past that, it waits.
#pragma once

#include <pthread.h>

#include "output/console.h"

struct turn {
    struct order *order;
    uint64_t index;
    struct buffer held;
    size_t held_size;
    bool has_come, is_over;
};

struct order {
    pthread_mutex_t lock;
    pthread_cond_t moved;
    uint64_t count, next, current;
    bool is_printing; // a thread is printing what finished files held

    struct turn *turns; // a ring, which bounds how far a worker runs ahead
    size_t turn_count;
};

bool order_init(struct order *order, uint64_t count, unsigned workers, struct error *error);
void order_free(struct order *order);

// The next file's turn, or nullptr if there are no more or standard output has failed.
struct turn *turn_take(struct order *order);
// `context` is the turn.
void turn_write(void *context, enum passage passage, struct span text);

// Waits for all earlier files; the caller may then use the console itself.
void turn_await(struct turn *turn);
void turn_end(struct turn *turn);
