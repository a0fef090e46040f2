// Gives a decompressor a thread of its own. Passed from worker to worker, it would lose its window from the
// cache each time.
#pragma once

#include "input/source.h"

// The same bytes. Takes `source` over. nullptr on failure, or if that is nullptr.
struct source *read_ahead_of(struct source *source, unsigned threads, struct error *error);
