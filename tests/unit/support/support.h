// What every unit test shares.
#pragma once

#include <criterion/criterion.h>

#include "base/error.h"

// Ends the test as skipped if there is no GPU, or as failed if ARRSTAT_REQUIRE_GPU is set.
void require_gpu(void);

// SplitMix64; the state is the seed.
uint64_t random_bits(uint64_t *state);
uint64_t random_below(uint64_t *state, uint64_t bound);
double random_unit(uint64_t *state); // in [0, 1)

// For a call that takes `&error`.
#define assert_ok(call) cr_assert(call, "%s: %s", #call, error.message)
