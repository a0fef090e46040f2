#include "cpu/points.h"

#include "cpu/element.h"

enum { IS_ZERO = 1, IS_MISSING = 2 };

typedef element axis[POINTS_PER_RUN];

PORTABLE unsigned_bits separate(const element *data, size_t point_step, size_t axis_step, size_t count,
                                unsigned_bits zero_flag, axis *restrict axes, unsigned_bits *restrict flags)
{
    unsigned_bits any = 0;
    for (size_t i = 0; i < count; i++) {
        element x = axes[0][i] = data[i * point_step];
        element y = axes[1][i] = data[i * point_step + axis_step];
        element z = axes[2][i] = data[i * point_step + 2 * axis_step];
        bool is_finite = element_is_finite(x) + element_is_finite(y) + element_is_finite(z) == POINT_AXES;
        bool is_zero = !((x | y | z) & (ELEMENT_IS_FLOAT ? (element)SIGNED_MAX : (element)-1));
        flags[i] |= (is_finite ? 0 : IS_MISSING) | (is_zero ? zero_flag : 0);
        any |= flags[i];
    }
    return any;
}

static void sift(const struct point_set *sets, int set_count, size_t count, bool keep_zeros, void *into,
                 struct dropped_points *dropped)
{
    axis *axes = into;
    unsigned_bits flags[POINTS_PER_RUN] = {};
    unsigned_bits zero_flag = keep_zeros ? 0 : IS_ZERO;
    unsigned_bits any = 0;
    for (int i = 0; i < set_count; i++) {
        const struct point_set *set = &sets[i];
        // Constant steps let the compiler vectorise the two common layouts.
        if (set->point_step == POINT_AXES && set->axis_step == 1)
            any = separate(set->data, POINT_AXES, 1, count, zero_flag, axes + i * POINT_AXES, flags);
        else if (set->point_step == 1)
            any = separate(set->data, 1, set->axis_step, count, zero_flag, axes + i * POINT_AXES, flags);
        else
            any = separate(set->data, set->point_step, set->axis_step, count, zero_flag,
                           axes + i * POINT_AXES, flags);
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
            axes[a][i] = flags[i] ? 0 : axes[a][i];
}

const struct points_kernels TYPED_BUILD(points_kernels) = {sift};
