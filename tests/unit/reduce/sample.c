#include "sample.h"

#include <stdio.h>
#include <stdlib.h>

#include "../support/support.h"
#include "cpu/isa.h"
#include "input/dense.h"
#include "input/input.h"

static int fraction_bits(enum dtype dtype)
{
    return dtype == DTYPE_F16 ? 10 : dtype == DTYPE_BF16 ? 7 : dtype == DTYPE_F32 ? 23 : 52;
}

static long double decode(uint64_t bits, enum dtype dtype)
{
    int width = (int)dtype_size(dtype) * 8;
    bits = bits << (64 - width) >> (64 - width);
    bool has_sign = bits >> (width - 1);
    if (dtype == DTYPE_BOOL)
        return bits != 0;
    if (!dtype_is_float(dtype)) {
        bool is_signed = dtype == DTYPE_I8 || dtype == DTYPE_I16 || dtype == DTYPE_I32 || dtype == DTYPE_I64;
        return (long double)bits - (is_signed && has_sign ? ldexpl(1, width) : 0);
    }
    int places = fraction_bits(dtype);
    int top = (1 << (width - 1 - places)) - 1;
    int exponent = (int)(bits >> places) & top;
    uint64_t fraction = bits & (((uint64_t)1 << places) - 1);
    long double magnitude = exponent == top ? (fraction ? NAN : INFINITY)
                            : exponent ? ldexpl(fraction + ldexpl(1, places), exponent - top / 2 - places)
                                       : ldexpl(fraction, 1 - top / 2 - places);
    return has_sign ? -magnitude : magnitude;
}

static uint64_t draw_float(const struct sample *sample, size_t i, uint64_t previous, uint64_t *seed)
{
    int places = fraction_bits(sample->dtype);
    uint64_t sign = (uint64_t)1 << (dtype_size(sample->dtype) * 8 - 1);
    uint64_t infinity = (sign - 1) >> places << places;
    uint64_t one = infinity >> 1 & infinity;
    uint64_t any_sign = random_bits(seed) & sign;
    uint64_t fraction = random_below(seed, (uint64_t)1 << places);
    uint64_t ordinary = any_sign | fraction | (one - (random_below(seed, 8) << places));
    switch (sample->flavour) {
    case FLAVOUR_TIES:
        return random_below(seed, 2) ? any_sign : one | (sample->count % 2 ? sign : 0);
    case FLAVOUR_HOLES:
        return random_below(seed, 3) ? ordinary
                                     : any_sign | infinity | (random_below(seed, 200) ? fraction | 1 : 0);
    case FLAVOUR_CANCELLING:
        return i % 2 && i % 101 ? previous ^ sign : any_sign | random_below(seed, infinity);
    case FLAVOUR_LIMITS: {
        const uint64_t limits[] = {0, 1, fraction, infinity - 1, infinity - 1, infinity};
        return any_sign | limits[random_below(seed, 3 + sample->count % 4)];
    }
    case FLAVOUR_SORTED:
        return smaller(one + i, infinity);
    default:
        return ordinary;
    }
}

static uint64_t draw(const struct sample *sample, size_t i, uint64_t previous, uint64_t *seed)
{
    uint64_t top = (uint64_t)1 << (dtype_size(sample->dtype) * 8 - 1);
    if (dtype_is_float(sample->dtype) && sample->flavour != FLAVOUR_ANY_BITS)
        return draw_float(sample, i, previous, seed);
    if (sample->flavour == FLAVOUR_TIES)
        return random_below(seed, 2);
    if (sample->flavour == FLAVOUR_LIMITS)
        return (sample->count % 2 ? top : 0) - (sample->count % 4 < 2 ? random_below(seed, 2) : 1);
    return sample->flavour == FLAVOUR_SORTED ? top - 1000 + i : random_bits(seed);
}

static size_t stored_place(const struct sample *sample, size_t number)
{
    size_t place = 0;
    size_t step = sample->count;
    for (int axis = sample->shape.rank - 1; sample->fortran_order && axis >= 0; axis--) {
        step /= sample->shape.sizes[axis];
        place += number % sample->shape.sizes[axis] * step;
        number /= sample->shape.sizes[axis];
    }
    return sample->fortran_order ? place : number;
}

void sample_make(struct sample *sample, uint64_t *seed)
{
    size_t size = dtype_size(sample->dtype);
    sample->count = shape_rows(&sample->shape) * shape_columns(&sample->shape);
    sample->values = calloc(sample->count + 1, sizeof *sample->values);
    sample->bytes = calloc(sample->count + 1, size);
    cr_assert(sample->values && sample->bytes);
    uint64_t bits = 0;
    for (size_t i = 0; i < sample->count; i++) {
        bits = draw(sample, i, bits, seed);
        sample->values[i] = decode(bits, sample->dtype);
        char *stored = sample->bytes + sample->skew + stored_place(sample, i) * size;
        for (size_t byte = 0; byte < size; byte++)
            stored[sample->big_endian ? size - 1 - byte : byte] = (char)(bits >> 8 * byte);
    }
    snprintf(sample->label, sizeof sample->label, "%s %.60s flavour %d%s%s%s", dtype_name(sample->dtype),
             shape_spell(&sample->shape).text, sample->flavour, sample->fortran_order ? " Fortran" : "",
             sample->big_endian ? " big-endian" : "", sample->is_stream ? " stream" : "");
}

void sample_free(struct sample *sample)
{
    free(sample->values);
    free(sample->bytes);
}

static bool trickle(void *state, void *into, size_t capacity, size_t *got, struct error *error)
{
    return source_read(state, into, smaller(capacity, 5003), got, error);
}

static void close_trickle(void *state)
{
    source_close(state);
}

void sample_open(const struct sample *sample, struct array *array)
{
    static const struct producer producer = {.read = trickle, .close = close_trickle};
    struct error error;
    *array = (struct array){.file = "sample", .format = "npy", .options = &sample->options};
    struct dense_layout layout = {.shape = sample->shape,
                                  .dtype = sample->dtype,
                                  .big_endian = sample->big_endian,
                                  .fortran_order = sample->fortran_order};
    assert_ok(array->source = source_from_memory(sample->bytes + sample->skew,
                                                 sample->count * dtype_size(sample->dtype), &error));
    if (sample->is_stream) {
        assert_ok(array->source = source_from_producer(&producer, array->source, UNKNOWN_SIZE, &error));
        if (sample->count % 2)
            layout.shape.sizes[0] = UNKNOWN_SIZE;
    }
    assert_ok(dense_open(array, &layout, &error));
    assert_ok(input_apply_options(array, &error));
}

struct sample sample_at_random(enum dtype dtype, struct shape shape, uint64_t *seed)
{
    struct sample sample = {.dtype = dtype, .shape = shape};
    sample.flavour = (enum flavour)random_below(seed, FLAVOUR_COUNT);
    sample.fortran_order = !random_below(seed, 3);
    sample.big_endian = !random_below(seed, 6);
    sample.is_stream = !random_below(seed, 4);
    sample.skew = !random_below(seed, 4);
    sample_make(&sample, seed);
    return sample;
}

struct engine engine_at_random(enum device device, size_t bytes, uint64_t *seed)
{
    while (!isa_cap((enum isa)random_below(seed, ISA_AVX512 + 1)))
        ;
    struct engine engine = {.device = device, .threads = 1 + (unsigned)random_below(seed, 5)};
    if (random_below(seed, 2))
        engine.chunk_bytes = 1 + bytes / (1 + random_below(seed, 30));
    return engine;
}

size_t awkward_length(size_t most, uint64_t *seed)
{
    size_t length = (size_t)1 << random_below(seed, 64 - (uint64_t)__builtin_clzll(most));
    length = (length * (1 + random_below(seed, 3))) + random_below(seed, 3) - 1;
    return larger(smaller(length, most), 1);
}
