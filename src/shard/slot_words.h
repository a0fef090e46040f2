// A reduction's slots, in a partial result.
#pragma once

#include "reduce/slots.h"
#include "shard/words.h"

void put_slots(struct words *words, const struct slots *slots);

// Merges the rest of `words` into the slots. There are `slot_count`, and an index is below `element_count`.
bool merge_slots(struct words *words, struct slots *slots, uint64_t slot_count, uint64_t element_count,
                 struct error *error);
