// The lists of words in a partial's JSON, shared by its writer and its reader.
#pragma once

#include "shard/words.h"

enum part {
    PART_OPTIONS,
    PART_SETTINGS,
    PART_INPUT,
    PART_CHUNKS,
    PART_FINDINGS,
    PART_STATE,
    PART_CHECKSUM,
    PART_COUNT
};

static const char *const part_names[PART_COUNT] = {"options",  "settings", "input",   "chunks",
                                                   "findings", "state",    "checksum"};

static inline uint64_t checksum_parts(const struct words parts[PART_COUNT], uint64_t shard, uint64_t shards)
{
    uint64_t checksum = shards << 32 ^ shard;
    for (int part = 0; part < PART_CHECKSUM; part++)
        checksum = words_hash(&parts[part], checksum);
    return checksum;
}
