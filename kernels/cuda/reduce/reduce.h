// Sums and extremes on the card. Every function only queues work on the stream.
#pragma once

#include "common/block.h"
#include "common/exact_sum.h"
#include "common/tile.h"
#include "cuda/device.h"

#ifdef __cplusplus
extern "C" {
#endif

struct card_sum {
    double high, low;
    uint64_t missing;
};

struct card_spill {
    int64_t digits[SPILL_DIGITS];
    uint32_t has_plus_infinity, has_minus_infinity;
};

// All zeros on the card is empty.
struct card_slots {
    enum statistic_kind kind;
    int multiprocessors;
    struct card_buffer entries; // a struct card_sum or struct extremes for each slot
    struct card_buffer scratch;

    // For sums. Few slots have several spills each, so that warps do not queue for one.
    unsigned spills_per_slot;
    struct card_buffer spills;
    struct card_buffer has_spilled; // a byte for each slot
};

// Line i goes to slot + i * slot_step, where slot_step is 0 or 1.
bool cuda_reduce_along(struct card_slots *slots, const struct block *block, size_t slot, size_t slot_step,
                       cudaStream_t stream, struct error *error);

// Offset j goes to slot + j.
bool cuda_reduce_down(struct card_slots *slots, const struct block *block, size_t slot, cudaStream_t stream,
                      struct error *error);

// Into the slots of common/points.h.
bool cuda_sum_points(struct card_slots *slots, const struct tile *tiles, int set_count, bool keep_zeros,
                     cudaStream_t stream, struct error *error);

#ifdef __cplusplus
}
#endif
