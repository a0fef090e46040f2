#include "cpu/points.h"

#include "cpu/scan.h"

enum { IS_ZERO = 1, IS_MISSING = 2 };

typedef element axis[POINTS_PER_RUN];

typedef signed_bits __attribute__((vector_size(VECTOR_BYTES), may_alias, aligned(1))) vector;

PORTABLE void separate(const element *data, size_t point_step, size_t axis_step, size_t first, size_t count,
                       axis *restrict axes)
{
    for (size_t i = first; i < count; i++)
        for (size_t a = 0; a < POINT_AXES; a++)
            axes[a][i] = data[i * point_step + a * axis_step];
}

// Of three vectors of packed points, just one has a given axis in a given lane. Blending them is cheaper than
// shuffling, but reorders the points. Returns how many it took.
static size_t separate_by_blending(const element *data, size_t count, axis *axes)
{
    vector starts_point[POINT_AXES];
#pragma GCC unroll 192 // into constants
    for (size_t i = 0; i < POINT_AXES * LANES; i++)
        starts_point[i / LANES][i % LANES] = i % POINT_AXES ? 0 : -1;
    size_t i = 0;
    for (; i + LANES < count; i += LANES) // the loads reach into the next point
        for (size_t a = 0; a < POINT_AXES; a++) {
            const vector *from = (const vector *)(data + i * POINT_AXES + a);
            *(vector *)&axes[a][i] =
                (from[0] & starts_point[0]) | (from[1] & starts_point[1]) | (from[2] & starts_point[2]);
        }
    return i;
}

static unsigned_bits add_flags(const axis *axes, size_t count, unsigned_bits zero_flag,
                               unsigned_bits *restrict flags)
{
    unsigned_bits any = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned_bits largest = 0;
        for (size_t a = 0; a < POINT_AXES; a++) {
            unsigned_bits magnitude = ELEMENT_IS_FLOAT ? axes[a][i] & SIGNED_MAX : axes[a][i];
            largest = magnitude > largest ? magnitude : largest;
        }
        flags[i] |= (element_is_finite((element)largest) ? 0 : IS_MISSING) | (largest ? 0 : zero_flag);
        any |= flags[i];
    }
    return any;
}

PORTABLE bool is_packed(const struct point_set *set)
{
    return set->point_step == POINT_AXES && set->axis_step == 1;
}

static void sift(const struct point_set *sets, int set_count, size_t count, bool keep_zeros, void *into,
                 struct dropped_points *dropped)
{
    axis *axes = into;
    unsigned_bits flags[POINTS_PER_RUN] = {};
    unsigned_bits any = 0;
    bool may_reorder = ELEMENT_BITS < 64 && is_packed(sets) && is_packed(sets + set_count - 1);
    for (int i = 0; i < set_count; i++) {
        const struct point_set *set = &sets[i];
        axis *own = axes + i * POINT_AXES;
        size_t done = may_reorder ? separate_by_blending(set->data, count, own) : 0;
        // Constant steps let the compiler vectorise the two common layouts.
        if (is_packed(set))
            separate(set->data, POINT_AXES, 1, done, count, own);
        else if (set->point_step == 1)
            separate(set->data, 1, set->axis_step, 0, count, own);
        else
            separate(set->data, set->point_step, set->axis_step, 0, count, own);
        any = add_flags(own, count, keep_zeros ? 0 : IS_ZERO, flags);
    }
    if (!any)
        return;

    uint32_t zero = 0;
    uint32_t missing = 0;
    for (size_t i = 0; i < count; i++) {
        zero += flags[i] == IS_ZERO;
        missing += flags[i] >= IS_MISSING;
    }
    dropped->zero += zero;
    dropped->missing += missing;
    // One set's zero points add nothing as they are.
    for (int a = 0; (missing || set_count > 1) && a < set_count * POINT_AXES; a++)
        for (size_t i = 0; i < count; i++)
            axes[a][i] &= -(element)(flags[i] == 0);
}

const struct points_kernels TYPED_BUILD(points_kernels) = {sift};
