// Which kernel shape a tile needs, from the scope and the order of storage.
#pragma once

#include "reduce/reduction.h"

// A tile as the kernels see it: its lines or its offsets go to the slots from `slot` on.
struct assignment {
    struct block block;
    enum { ALL_TO_ONE_SLOT, SLOT_PER_LINE, SLOT_PER_OFFSET } kind;
    uint64_t slot;
};

struct assignment assign_tile(const struct reduction *reduction, const struct tile *tile);
size_t assignment_slots(const struct assignment *assignment);

// The part of the block that goes to `count` of its slots, after the first `skipped`.
struct block assignment_part(const struct assignment *assignment, size_t skipped, size_t count);
