// Aligns a second array with the one that leads the loop, so that a reducer sees tiles of the same region.
#pragma once

#include "engine/feed.h"

struct held_tile;

struct partner {
    struct feed feed;

    // A partner that cannot seek is decoded in order, and each tile is held until all of it has been paired.
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct held_tile *held;
    size_t capacity, decoding;
    bool exhausted, abandoned;
};

typedef bool (*pair_consumer)(void *context, const struct tile *lead, const struct tile *partner,
                              struct error *error);

// The array has been started. If it is not seekable, the lead's tiles must come in row-major order.
bool partner_init(struct partner *partner, struct array *array, unsigned workers, struct error *error);
void partner_free(struct partner *partner);

// Calls `consume` for the parts of `lead` that the partner has too. The partner's own failures stay in its
// feed.
bool partner_pair(struct partner *partner, const struct tile *lead, struct workspace *workspace,
                  pair_consumer consume, void *context, struct error *error);

// After a failure: some tiles will never be paired, so nobody may wait for them.
void partner_abandon(struct partner *partner);

// Reads what the lead did not reach, to count its rows and find its faults.
void partner_drain(struct partner *partner, unsigned workers);
