// Holds mean3's sums to the reference, for every pairing of types, orders and streams.
#include <stdlib.h>

#include "../support/support.h"
#include "common/points.h"
#include "cpu/points.h"
#include "cpu/sum.h"
#include "reduce/point_columns.h"
#include "reduce/reduction.h"
#include "reference.h"
#include "sample.h"

// Turns the points that are left out into NaN, which the reference skips.
static void drop_points(struct sample *samples, int sets, bool keep_zeros, uint64_t *zero, uint64_t *missing)
{
    for (size_t at = 0; at < samples->count; at += 3) {
        bool is_missing = false;
        bool is_zero = false;
        for (int set = 0; set < sets; set++) {
            const long double *point = samples[set].values + at;
            is_missing |= !isfinite(point[0]) || !isfinite(point[1]) || !isfinite(point[2]);
            is_zero |= !keep_zeros && point[0] == 0 && point[1] == 0 && point[2] == 0;
        }
        *missing += is_missing;
        *zero += is_zero && !is_missing;
        for (int i = 0; (is_missing || is_zero) && i < 3 * sets; i++)
            samples[i / 3].values[at + i % 3] = NAN;
    }
}

static void check_points(struct sample *samples, int sets, bool keep_zeros, const struct engine *engine)
{
    struct error error;
    struct array arrays[2];
    for (int set = 0; set < sets; set++) {
        struct shape shape;
        sample_open(&samples[set], &arrays[set]);
        assert_ok(select_points(&arrays[set], &shape, &error));
    }
    struct reduction reduction;
    reduction_init_points(&reduction, sets, keep_zeros);
    assert_ok(reduction_run(&reduction, &arrays[0], sets > 1 ? &arrays[1] : nullptr, engine, &error));

    uint64_t zero = 0;
    uint64_t missing = 0;
    drop_points(samples, sets, keep_zeros, &zero, &missing);
    const struct sum_page *page = slots_page(&reduction.slots, 0);
    bool agrees = exact_sum_integer(sum_in_page(page, SLOT_ZERO_POINTS)) == zero &&
                  exact_sum_integer(sum_in_page(page, SLOT_MISSING_POINTS)) == missing;
    for (int slot = 0; slot < 3 * sets; slot++) {
        struct reference wanted =
            reference_reduce(samples[slot / 3].values + slot % 3, samples->count / 3, 3);
        agrees &= !wanted.count || exact_sum_divide(sum_in_page(page, slot), wanted.count) == wanted.mean;
    }
    cr_expect(agrees, "%s; %s; %d sets, chunks of %zu", samples[0].label, samples[sets - 1].label, sets,
              (size_t)engine->chunk_bytes);
    reduction_free(&reduction);
    for (int set = 0; set < sets; set++)
        array_close(&arrays[set]);
}

static void check_many(enum device device, int cases, uint64_t seed)
{
    for (int i = 0; i < cases; i++) {
        size_t count = awkward_length(i % 5 ? 500 : 30000, &seed);
        struct shape shape =
            i % 3 ? (struct shape){2, {count, 3}} : (struct shape){3, {divide_up(count, 5), 5, 3}};
        enum dtype dtype = (enum dtype)(i % DTYPE_COUNT);
        struct sample samples[2];
        samples[0] = sample_at_random(dtype, shape, &seed);
        samples[1] = sample_at_random(
            random_below(&seed, 2) ? dtype : (enum dtype)random_below(&seed, DTYPE_COUNT), shape, &seed);
        struct engine engine = engine_at_random(device, samples->count * dtype_size(dtype), &seed);
        check_points(samples, random_below(&seed, 3) ? 2 : 1, !random_below(&seed, 4), &engine);
        sample_free(&samples[0]);
        sample_free(&samples[1]);
    }
}

Test(points, agree_with_the_reference)
{
    check_many(DEVICE_CPU, 80 * DTYPE_COUNT, 1);
}

Test(points, stay_paired_when_only_one_set_is_packed)
{
    enum { COUNT = 200, PADDED = POINT_AXES + 1 };
    int32_t packed[COUNT][POINT_AXES] = {}, padded[COUNT][PADDED] = {};
    for (int i = 0; i < COUNT; i++)
        packed[i][0] = padded[i][0] = i + 1;
    struct point_set sets[] = {{packed, POINT_AXES, 1}, {padded, PADDED, 1}, {packed, POINT_AXES, 1}};
    for (int first = 0; first < 2; first++) {
        int32_t axes[2][POINT_AXES][POINTS_PER_RUN];
        points_kernels(DTYPE_I32)->sift(sets + first, 2, COUNT, false, axes, &(struct dropped_points){});
        cr_expect(!memcmp(axes[0][0], axes[1][0], COUNT * sizeof(int32_t)));
    }
}

Test(gpu_points, agree_with_the_reference)
{
    require_gpu();
    check_many(DEVICE_GPU, 40 * DTYPE_COUNT, 2);
}

Test(gpu_points, small_enough_for_racecheck)
{
    require_gpu();
    check_many(DEVICE_GPU, 2 * DTYPE_COUNT, 3);
}
