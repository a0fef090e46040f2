// A reduction's slots, in a partial result.
#pragma once

#include "reduce/slots.h"
#include "shard/words.h"

void put_slots(struct words *words, const struct slots *slots);

// A shard counts its slots and its elements' indices from these firsts.
struct slot_bounds {
    uint64_t first_slot, end_slot;
    uint64_t first_index, end_index;
};

// Merges the rest of `words` into the slots.
bool merge_slots(struct words *words, struct slots *slots, struct slot_bounds bounds, struct error *error);
