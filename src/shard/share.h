// Shares many files out whole, so that a shard opens only its own.
#pragma once

#include "cli/options.h"

struct share {
    size_t first, count;
};

// A run of the files with about a shard's part of their bytes. False if each shard is to take its chunks of
// the one joined array instead.
bool share_files(const struct options *options, struct share *share);
