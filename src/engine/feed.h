// Hands one array's chunks to workers in order, and keeps the earliest failure.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "input/array.h"

struct feed {
    struct array *array;
    uint64_t end; // no chunk from this one on is wanted

    pthread_mutex_t framing;
    uint64_t next;

    pthread_mutex_t failing;
    _Atomic uint64_t failed_at;
    struct error error;
};

void feed_init(struct feed *feed, struct array *array);

// False at the end, and after a failure.
bool feed_next(struct feed *feed, struct workspace *workspace, struct chunk *chunk);
bool feed_decode(struct feed *feed, struct workspace *workspace, const struct chunk *chunk,
                 struct tile *tile);

void feed_fail(struct feed *feed, uint64_t chunk_index, const struct error *error);
bool feed_has_failed(const struct feed *feed);

// Gives the earliest failure, or else finishes the array.
bool feed_finish(struct feed *feed, struct error *error);
