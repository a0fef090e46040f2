#include <sys/mman.h>

#include "../support/support.h"
#include "compare/values.h"
#include "trial.h"

static void try_every_pair_of_types(enum device device, int rounds)
{
    uint64_t state = 1;
    for (int i = 0; i < DTYPE_COUNT * DTYPE_COUNT * rounds; i++) {
        size_t rows = 1 + random_below(&state, 40);
        size_t columns = 1 + random_below(&state, 30);
        run_trial((struct trial){random_bits(&state),
                                 {i % DTYPE_COUNT, i / DTYPE_COUNT % DTYPE_COUNT},
                                 rows,
                                 columns,
                                 false,
                                 device});
    }
}

// Around a vector, a warp's and a block's loads, a block on the CPU, and a part.
static void try_every_length(enum device device)
{
    uint64_t state = 2;
    for (enum dtype dtype = 0; dtype < DTYPE_COUNT; dtype++)
        for (size_t edge = 2; edge <= 8192; edge *= 2)
            for (size_t length = edge - 1; length <= edge + 1; length++)
                run_trial((struct trial){random_bits(&state), {dtype, dtype}, length, 1, false, device});
}

// Large enough to be searched in several steps.
static void try_large_shapes(enum device device, size_t elements, int rounds)
{
    static const size_t widths[] = {1, 3, 7, 130, 2048, 9001};
    uint64_t state = 3;
    for (int i = 0; i < DTYPE_COUNT * rounds; i++) {
        size_t columns = widths[random_below(&state, COUNT_OF(widths))];
        enum dtype dtype = i % DTYPE_COUNT;
        run_trial((struct trial){
            random_bits(&state), {dtype, dtype}, elements / columns + 1, columns, false, device});
    }
}

static void try_tables(enum device device, int rounds)
{
    uint64_t state = 4;
    for (int i = 0; i < rounds; i++) {
        size_t rows = 1 + random_below(&state, 200);
        size_t columns = 1 + random_below(&state, i % 4 ? 5 : 40);
        run_trial((struct trial){random_bits(&state), {DTYPE_F64, DTYPE_F64}, rows, columns, true, device});
    }
}

// Untouched pages read as zeros and take no memory. In one side, everything past 2^32 is set.
static void try_over_four_billion(enum device device)
{
    const size_t zeros = ((size_t)1 << 32) + 5;
    const size_t count = zeros + 1000;
    struct error error;
    struct array arrays[2];
    char *bytes[2];
    for (int side = 0; side < 2; side++) {
        bytes[side] =
            mmap(nullptr, count, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        cr_assert_neq(bytes[side], MAP_FAILED);
        open_in_memory(&arrays[side], bytes[side], count,
                       &(struct dense_layout){.shape = {1, {count}}, .dtype = DTYPE_U8});
    }
    memset(bytes[EXPECTED] + zeros, 1, count - zeros);
    bytes[EXPECTED][count - 2] = 9;

    struct findings findings;
    struct compare_options options = {.first = 1};
    assert_ok(findings_init(&findings, 1, options.first, false, &error));
    assert_ok(compare_values(arrays, &options, &(struct engine){.device = device, .threads = 4}, &findings,
                             &error));
    cr_assert_eq(findings.summary.mismatches, count - zeros);
    cr_assert_eq(findings_first(&findings)->place, zeros);
    cr_assert_eq(findings.worst[METRIC_ABSOLUTE].place, count - 2);
    findings_free(&findings);
    for (int side = 0; side < 2; side++) {
        array_close(&arrays[side]);
        munmap(bytes[side], count);
    }
}

Test(compare, every_pair_of_types)
{
    try_every_pair_of_types(DEVICE_CPU, 12);
}

Test(compare, every_length)
{
    try_every_length(DEVICE_CPU);
}

Test(compare, large_shapes)
{
    try_large_shapes(DEVICE_CPU, 40000, 8);
}

Test(compare, tables)
{
    try_tables(DEVICE_CPU, 200);
}

Test(huge_compare, many_more_trials)
{
    try_every_pair_of_types(DEVICE_CPU, 150);
    try_large_shapes(DEVICE_CPU, 150000, 30);
    try_tables(DEVICE_CPU, 3000);
}

Test(huge_compare, over_four_billion_elements)
{
    try_over_four_billion(DEVICE_CPU);
}

Test(gpu_compare, small_arrays)
{
    require_gpu();
    try_every_pair_of_types(DEVICE_GPU, 3);
    try_every_length(DEVICE_GPU);
    try_tables(DEVICE_GPU, 40);
}

Test(gpu_compare, small_enough_for_racecheck)
{
    require_gpu();
    try_tables(DEVICE_GPU, 10);
    try_large_shapes(DEVICE_GPU, 3000, 2);
}

Test(gpu_compare, large_shapes)
{
    require_gpu();
    try_large_shapes(DEVICE_GPU, 60000, 16);
}

Test(gpu_compare, over_four_billion_elements)
{
    require_gpu();
    try_over_four_billion(DEVICE_GPU);
}
