#include "cpu/convert.h"

#include "cpu/element.h"
#include "cpu/prefetch.h"

PORTABLE element load_unaligned(const char *at)
{
    element x;
    memcpy(&x, at, sizeof x);
    return x;
}

// With a constant width, the compiler interleaves the lines in registers.
PORTABLE void interleave(const char *data, size_t offset_step, size_t lines, size_t width,
                         element *restrict out)
{
    for (size_t line = 0; line < lines; line++)
        for (size_t offset = 0; offset < width; offset++)
            out[line * width + offset] = load_unaligned(data + line * sizeof *out + offset * offset_step);
}

// The side of a square whose lines are cache lines.
#define SQUARE (64 / sizeof(element))

// Riffling a square's two halves together, once for each bit of its side, transposes it; and a riffle
// vectorises.
static void transpose_square(const char *data, size_t offset_step, element *out, size_t out_stride)
{
    enum { HALF = SQUARE * SQUARE / 2 };
    alignas(64) element squares[2][2 * HALF];
    for (size_t offset = 0; offset < SQUARE; offset++) {
        memcpy(squares[0] + offset * SQUARE, data + offset * offset_step, 64);
        prefetch_line((uintptr_t)data + (offset + SQUARE) * offset_step);
    }
    int from = 0;
#pragma GCC unroll 6
    for (size_t bit = 1; bit < SQUARE; bit *= 2) {
        for (size_t i = 0; i < HALF; i++) {
            squares[!from][2 * i] = squares[from][i];
            squares[!from][2 * i + 1] = squares[from][HALF + i];
        }
        from = !from;
    }
    for (size_t line = 0; line < SQUARE; line++)
        memcpy(out + line * out_stride, squares[from] + line * SQUARE, 64);
}

// The last squares overlap their neighbours.
static void transpose(const char *data, size_t offset_step, size_t lines, size_t width, element *out,
                      size_t out_stride)
{
    for (size_t left = 0; left < width; left += SQUARE)
        for (size_t top = 0; top < lines; top += SQUARE) {
            size_t offset = smaller(left, width - SQUARE);
            size_t line = smaller(top, lines - SQUARE);
            transpose_square(data + line * sizeof *out + offset * offset_step, offset_step,
                             out + line * out_stride + offset, out_stride);
        }
}

static void gather(const char *data, size_t line_step, size_t offset_step, size_t lines, size_t width,
                   void *into, size_t out_stride)
{
    enum { BLOCK = 128 / sizeof(element), SHORT_LINE = 16 };
    element *restrict out = into;
    if (offset_step == sizeof *out && line_step == width * sizeof *out && out_stride == width) {
        memcpy(out, data, lines * line_step);
    } else if (offset_step == sizeof *out && width == 3 && out_stride == 3) {
        for (size_t line = 0; line < lines; line++)
            memcpy(out + line * 3, data + line * line_step, 3 * sizeof *out);
    } else if (offset_step == sizeof *out && width >= SHORT_LINE) {
        for (size_t line = 0; line < lines; line++)
            memcpy(out + line * out_stride, data + line * line_step, width * sizeof *out);
    } else if (line_step == sizeof *out && width == 3 && out_stride == 3) {
        interleave(data, offset_step, lines, 3, out);
    } else if (line_step == sizeof *out && lines >= SQUARE && width >= SQUARE) {
        transpose(data, offset_step, lines, width, out, out_stride);
    } else if (lines == 1) {
        for (size_t offset = 0; offset < width; offset++)
            out[offset] = load_unaligned(data + offset * offset_step);
    } else {
        for (size_t top = 0; top < lines; top += BLOCK) {
            size_t bottom = smaller(top + BLOCK, lines);
            for (size_t offset = 0; offset < width; offset++)
                for (size_t line = top; line < bottom; line++)
                    out[line * out_stride + offset] =
                        load_unaligned(data + line * line_step + offset * offset_step);
        }
    }
}

static void swap_bytes(const void *data, size_t count, void *into)
{
    element *out = into;
    for (size_t i = 0; i < count; i++) {
        element x = load_unaligned((const char *)data + i * sizeof x);
#if ELEMENT_BITS > 8
        x = (element)SIZED(__builtin_bswap, ELEMENT_BITS, )(x);
#endif
        out[i] = x;
    }
}

static bool widen(const void *data, size_t count, double *restrict values, int16_t *restrict residues)
{
    const element *x = data;
    for (size_t i = 0; i < count; i++)
        values[i] = element_value(x[i]);
    int16_t any = 0;
    if (residues)
        for (size_t i = 0; i < count; i++) {
            residues[i] = element_number(x[i]).residue;
            any = (int16_t)(any | residues[i]);
        }
    return any;
}

// The narrowest type in which elements compare by value.
#if !ELEMENT_IS_FLOAT
typedef element plain;
#elif ELEMENT_BITS == 64
typedef double plain;
#else
typedef float plain;
#endif

PORTABLE plain plain_value(element x)
{
    return ELEMENT_IS_FLOAT || DTYPE == DTYPE_BOOL ? (plain)element_value(x) : (plain)x;
}

// False if no element can have that value.
static bool to_plain(struct number number, plain *value)
{
    if (ELEMENT_IS_FLOAT) {
        *value = (plain)number.value;
        return number_equal(number_from_double((double)*value), number);
    }
    TRY(fabs(number.value) <= 0x1p64);
    *value = (plain)number_to_integer(number);
    return number_equal(element_number((element)*value), number);
}

static bool holds(const void *data, size_t count, uintptr_t ahead, struct number number)
{
    enum { BLOCK = 1024 / sizeof(element) };
    const element *x = data;
    plain value;
    TRY(to_plain(number, &value));
    unsigned_bits any = 0;
    size_t at = 0;
    for (; at + BLOCK <= count && !any; at += BLOCK) {
        for (size_t line = 0; line < BLOCK * sizeof *x; line += 64)
            prefetch_line(ahead + at * sizeof *x + line);
        for (size_t i = 0; i < BLOCK; i++)
            any |= plain_value(x[at + i]) == value;
    }
    for (size_t end = any ? at : count; at < end; at++)
        any |= plain_value(x[at]) == value;
    return any;
}

#if ELEMENT_IS_FLOAT
static void blank(void *data, size_t count, struct number number)
{
    const signed_bits quiet_nan = INFINITY_BITS | INFINITY_BITS >> 1;
    element *x = data;
    plain value;
    if (to_plain(number, &value))
        for (size_t i = 0; i < count; i++)
            x[i] = plain_value(x[i]) == value ? quiet_nan : x[i];
}
#endif

#ifdef TYPE_F64
static void scale(double *values, size_t count, double factor, double shift)
{
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] * factor + shift;
}
#endif

static size_t find_nan(const void *data, size_t count)
{
    const element *x = data;
    unsigned_bits any = 0;
    for (size_t i = 0; i < count; i++)
        any |= element_is_nan(x[i]);
    size_t at = any ? 0 : count;
    while (at < count && !element_is_nan(x[at]))
        at++;
    return at;
}

const struct convert_kernels TYPED_BUILD(convert_kernels) = {
    .gather = gather,
    .swap_bytes = swap_bytes,
    .widen = widen,
    .holds = holds,
#if ELEMENT_IS_FLOAT
    .blank = blank,
#endif
#ifdef TYPE_F64
    .scale = scale,
#endif
    .find_nan = find_nan,
};
