#include "support.h"

#include <stdlib.h>

#if ARRSTAT_CUDA
#include "cuda/device.h"
#endif

void require_gpu(void)
{
    struct error error = {.message = "built without CUDA"};
#if ARRSTAT_CUDA
    if (gpu_start(&error))
        return;
#endif
    cr_assert_null(getenv("ARRSTAT_REQUIRE_GPU"), "%s", error.message);
    cr_skip_test("%s", error.message);
}

uint64_t random_bits(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

uint64_t random_below(uint64_t *state, uint64_t bound)
{
    return random_bits(state) % bound;
}

double random_unit(uint64_t *state)
{
    return (double)(random_bits(state) >> 11) * 0x1p-53;
}
