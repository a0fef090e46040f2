#include "input/dense_values.h"

#include "cpu/convert.h"

static size_t count_markers(const struct dense_layout *layout, const struct missing_list *missing)
{
    return layout->fill_count + missing->number_count;
}

// The fill values, and then those of --na. A float's is the one of its own type that is nearest to what was
// typed.
static struct number marker(const struct dense_layout *layout, const struct missing_list *missing,
                            size_t index, enum dtype dtype)
{
    struct number number =
        index < layout->fill_count ? layout->fills[index] : missing->numbers[index - layout->fill_count];
    double rounded = round_to_dtype(number.value, dtype);
    return dtype_is_float(dtype) ? number_from_double(isinf(rounded) ? number.value : rounded) : number;
}

bool dense_holds_missing(const struct dense_layout *layout, const struct missing_list *missing,
                         const void *stored, size_t count, uintptr_t ahead)
{
    for (size_t i = 0; i < count_markers(layout, missing); i++)
        if (convert_kernels(layout->dtype)
                ->holds(stored, count, ahead, marker(layout, missing, i, layout->dtype)))
            return true;
    return false;
}

void dense_blank_missing(const struct dense_layout *layout, const struct missing_list *missing, void *stored,
                         size_t count)
{
    for (size_t i = 0; i < count_markers(layout, missing); i++)
        convert_kernels(layout->dtype)->blank(stored, count, marker(layout, missing, i, layout->dtype));
}

static void blank_widened(struct number missing, size_t count, double *restrict values,
                          int16_t *restrict residues)
{
    if (!residues) {
        convert_kernels(DTYPE_F64)->blank(values, count, missing);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        bool matches = (values[i] == missing.value) & (residues[i] == missing.residue);
        values[i] = matches ? NAN : values[i];
        residues[i] = matches ? 0 : residues[i];
    }
}

void dense_interpret(const struct dense_layout *layout, const struct missing_list *missing, enum dtype dtype,
                     size_t count, double *values, int16_t *residues)
{
    for (size_t i = 0; i < layout->fill_count; i++)
        blank_widened(marker(layout, missing, i, dtype), count, values, residues);
    if (layout->is_scaled) {
        convert_kernels(DTYPE_F64)->scale(values, count, layout->scale, layout->shift);
        dtype = DTYPE_F64;
        residues = nullptr;
    }
    for (size_t i = layout->fill_count; i < count_markers(layout, missing); i++)
        blank_widened(marker(layout, missing, i, dtype), count, values, residues);
}
