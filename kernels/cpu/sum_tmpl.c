// Each loop adds a few elements in the cheapest arithmetic that can be shown to be exact, and only then pays
// for add_exactly(). The loops are written for the compiler to vectorise.
#include "cpu/sum.h"

#include "cpu/scan.h"

// Each of these defines RUN, along_run() and down_strip().
#if ELEMENT_IS_FLOAT
#include "cpu/sum_float.h"
#else
#include "cpu/sum_integer.h"
#endif

static bool along(const void *data, size_t count, uintptr_t ahead, struct sum_page *page, size_t slot)
{
    for (size_t start = 0; start < count; start += RUN)
        if (!along_run((const element *)data + start, smaller(RUN, count - start),
                       ahead + start * sizeof(element), page, slot))
            return false;
    return true;
}

static bool down(const void *data, size_t stride, size_t lines, size_t width, size_t period,
                 struct sum_page *page, size_t slot)
{
    for (size_t start = 0; start < width; start += STRIP)
        if (!down_strip((const element *)data + start, stride, lines, smaller(STRIP, width - start),
                        width <= STRIP ? period : width, page, slot + start))
            return false;
    return true;
}

const struct sum_kernels TYPED_BUILD(sum_kernels) = {along, down};
