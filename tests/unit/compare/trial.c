#include "trial.h"

#include <inttypes.h>
#include <stdlib.h>

#include "../support/support.h"
#include "compare/values.h"
#include "cpu/isa.h"
#include "input/input.h"

#define PICK(state, choices) (choices)[random_below(state, COUNT_OF(choices))]

enum values {
    VALUES_SMALL,
    VALUES_FEW,
    VALUES_RISING,
    VALUES_FALLING,
    VALUES_ANY_SIZE,
    VALUES_EDGES,
    VALUES_COUNT
};
enum damage { DAMAGE_NONE, DAMAGE_RARE, DAMAGE_ROW, DAMAGE_DIAGONAL, DAMAGE_LAST, DAMAGE_ALL, DAMAGE_COUNT };
enum change { CHANGE_STEPS, CHANGE_SHIFT, CHANGE_SCALE, CHANGE_REDRAW, CHANGE_COUNT };

static long double draw(uint64_t *state, enum values values, size_t place)
{
    static const long double edges[] = {0,           1,         0.5,         127,
                                        128,         255,       65504,       65520,
                                        65535,       0x1p-24,   0x1p-25,     0x1p-133,
                                        0x1p-149,    0x1p-1074, 0x1p-1022,   1e-300,
                                        0x1p31,      0x1p53,    0x1p53L + 1, 0x1p60L + 0x1p36L + 1,
                                        0x1p63L - 1, 0x1p63,    0x1p64L - 1, 0x1p116,
                                        FLT_MAX,     DBL_MAX,   INFINITY,    NAN};
    long double sign = random_below(state, 2) ? 1 : -1;
    switch (values) {
    case VALUES_SMALL:
        return random_below(state, 100) ? sign * (1 + 100 * random_unit(state)) : NAN;
    case VALUES_FEW:
        return 3 + random_below(state, 2);
    case VALUES_RISING:
        return 1 + (long double)place / 2;
    case VALUES_FALLING:
        return 30000 / (1 + (long double)place / 1000);
    case VALUES_ANY_SIZE:
        return sign * scalbnl(random_bits(state), (int)random_below(state, 90) - 85);
    default:
        return sign * PICK(state, edges);
    }
}

static bool is_damaged(uint64_t *state, enum damage damage, const struct sample *sample, size_t place)
{
    size_t row = place / sample->columns;
    switch (damage) {
    case DAMAGE_RARE:
        return !random_below(state, 1 + sample->rows * sample->columns / 12);
    case DAMAGE_ROW:
        return row == sample->rows * 3 / 4;
    case DAMAGE_DIAGONAL:
        return (row + place % sample->columns + 1) % sample->rows == 0;
    case DAMAGE_LAST:
        return place + 1 == sample->rows * sample->columns;
    default:
        return damage == DAMAGE_ALL;
    }
}

static void fill(uint64_t *state, struct sample *sample)
{
    enum values values = random_below(state, VALUES_COUNT);
    enum damage damage = smaller(random_below(state, DAMAGE_COUNT + 3), DAMAGE_ALL);
    enum change change =
        values == VALUES_EDGES && random_below(state, 2) ? CHANGE_REDRAW : random_below(state, CHANGE_COUNT);
    bool fits_both = random_below(state, 2);
    for (size_t place = 0; place < sample->rows * sample->columns; place++) {
        enum dtype dtype = sample->dtypes[ACTUAL][place % sample->columns];
        long double value = draw(state, values, place);
        value = sample->values[EXPECTED][place] =
            nearest_in_type(fits_both ? nearest_in_type(value, dtype) : value,
                            sample->dtypes[EXPECTED][place % sample->columns]);
        if (is_damaged(state, damage, sample, place))
            value = change == CHANGE_STEPS   ? next_in_type(value, dtype, (int)random_below(state, 7) - 3)
                    : change == CHANGE_SHIFT ? value + 1
                    : change == CHANGE_SCALE ? value * 1.01L
                                             : draw(state, values, place);
        sample->values[ACTUAL][place] = nearest_in_type(value, dtype);
    }
}

static struct compare_options draw_options(uint64_t *state, bool may_be_bitwise)
{
    static const double atols[] = {0, 0, 0, 1e-3, 1, 2.5, 0x1p53, 0x1p63, DBL_MAX};
    static const double rtols[] = {0, 0, 0, 1e-7, 0.01, 1.0 / 3, 2};
    static const uint64_t ulps[] = {0, 1, 2, 1000, UINT64_MAX};
    static const uint64_t firsts[] = {0, 1, 10, 10, 10, 700};
    struct compare_options options = {.first = PICK(state, firsts)};
    options.map = !random_below(state, 4);
    options.bitwise = may_be_bitwise && !random_below(state, 8);
    if (!options.bitwise && random_below(state, 4)) {
        options.atol = PICK(state, atols);
        options.rtol = PICK(state, rtols);
        options.has_ulp = !random_below(state, 3);
        options.ulp = PICK(state, ulps);
    }
    return options;
}

// One side, as a file would hold it. Every field of a record takes eight bytes.
struct stored {
    struct dense_layout layout;
    char *bytes;
    size_t size;
};

static struct stored store(const struct sample *sample, enum side side, bool is_table, bool fortran_order)
{
    const enum dtype *dtypes = sample->dtypes[side];
    size_t size = is_table ? 8 : dtype_size(*dtypes);
    struct stored stored = {{{2, {sample->rows, sample->columns}}, *dtypes, .fortran_order = fortran_order},
                            calloc(sample->rows * sample->columns + 1, size),
                            sample->rows * sample->columns * size};
    cr_assert(stored.bytes);
    for (size_t row = 0, place = 0; row < sample->rows; row++)
        for (size_t column = 0; column < sample->columns; column++, place++) {
            uint64_t bits = bits_in_type(sample->values[side][place], dtypes[column]);
            memcpy(stored.bytes + (fortran_order ? column * sample->rows + row : place) * size, &bits, size);
        }
    if (is_table) {
        struct record_field *fields = calloc(sample->columns, sizeof *fields);
        cr_assert(fields);
        for (size_t column = 0; column < sample->columns; column++)
            fields[column] = (struct record_field){.dtype = dtypes[column], .offset = column * size};
        stored.layout = (struct dense_layout){{1, {sample->rows}},
                                              .fields = fields,
                                              .field_count = sample->columns,
                                              .record_size = sample->columns * size};
    }
    return stored;
}

void open_in_memory(struct array *array, const char *bytes, size_t size, const struct dense_layout *layout)
{
    static const struct read_options plain = {.threads = 1};
    struct error error;
    *array = (struct array){.file = "memory", .format = "raw", .options = &plain};
    assert_ok(array->source = source_from_memory(bytes, size, &error));
    assert_ok(dense_open(array, layout, &error) && input_apply_options(array, &error));
}

static struct findings compare_stored(const struct stored *stored, size_t columns,
                                      const struct compare_options *options, const struct engine *engine)
{
    struct error error;
    struct array arrays[2];
    for (int side = 0; side < 2; side++)
        open_in_memory(&arrays[side], stored[side].bytes, stored[side].size, &stored[side].layout);
    struct findings findings;
    assert_ok(findings_init(&findings, columns, options->first, options->map, &error));
    assert_ok(compare_values(arrays, options, engine, &findings, &error));
    findings_sort(&findings);
    array_close(&arrays[ACTUAL]);
    array_close(&arrays[EXPECTED]);
    return findings;
}

static long double exactly(struct number number)
{
    return (long double)number.value + number.residue;
}

static bool holds_values_at(const struct pair *pair, const struct sample *sample, uint64_t place)
{
    for (int side = 0; side < 2; side++) {
        long double value = exactly(pair->cells[side].number);
        TRY(isnan(value) ? isnan(sample->values[side][place]) : value == sample->values[side][place]);
    }
    return pair->place == place;
}

static bool has_same_worst(const struct findings *got, const struct reference *want,
                           const struct sample *sample, int metric)
{
    struct number error = got->summary.worst[metric];
    const struct reference_worst *worst = &want->worst[metric];
    if (metric == METRIC_ABSOLUTE && worst->error >= 0x1p53 && worst->error < 0x1p100)
        TRY(number_to_integer(error) == worst->exact);
    else
        TRY(exactly(error) == worst->error);
    return worst->error < 0 || holds_values_at(&got->worst[metric], sample, worst->place);
}

static bool has_same_map(struct map *map, const struct reference *want, const struct sample *sample)
{
    map_cover(map, sample->rows);
    size_t across = sample->columns == 1 ? 1 : MAP_WIDTH;
    TRY(map->cell_height == 1 || sample->rows > map->cell_height / 2 * (MAP_CELLS / across));
    uint64_t counts[MAP_CELLS] = {};
    for (const uint64_t *place = want->mismatches; place < want->mismatches + want->mismatch_count; place++)
        counts[*place / sample->columns / map->cell_height * across +
               *place % sample->columns / map->cell_width]++;
    return !memcmp(counts, map->counts, sizeof counts);
}

// What the engine got wrong, or nullptr.
static const char *find_fault(const struct findings *got, const struct reference *want,
                              const struct sample *sample)
{
    static const char *const metrics[] = {"max_abs", "max_rel", "max_ulp"};
    const struct summary *summary = &got->summary;
    if (summary->mismatches != want->mismatch_count)
        return "mismatches";
    if (summary->hard_mismatches != want->hard_mismatches || got->first_hard != want->first_hard)
        return "hard mismatches";
    if (memcmp(summary->missing, want->missing, sizeof want->missing) != 0)
        return "missing";
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (!has_same_worst(got, want, sample, metric))
            return metrics[metric];
    if (got->first_count != smaller(got->first_limit, want->mismatch_count))
        return "the length of first";
    for (size_t i = 0; i < got->first_count; i++)
        if (!holds_values_at(&findings_first(got)[i], sample, want->mismatches[i]))
            return "first";
    return got->map && !has_same_map(got->map, want, sample) ? "the map" : nullptr;
}

static void check_engines(struct trial trial, uint64_t *state, const struct sample *sample,
                          const struct stored *stored)
{
    static const uint64_t pieces[] = {1, 1, 2, 7, 40};
    struct compare_options options =
        draw_options(state, !trial.is_table && trial.dtypes[0] == trial.dtypes[1]);
    struct reference want = compare_slowly(sample, &options);
    for (enum isa isa = ISA_BASELINE;
         isa <= (trial.device == DEVICE_CPU ? ISA_AVX512 : ISA_BASELINE) && isa_cap(isa); isa++) {
        struct engine engine = {.device = trial.device, .threads = 1 + (unsigned)random_below(state, 3)};
        engine.chunk_bytes = larger(8, larger(stored[0].size, stored[1].size) / PICK(state, pieces));
        struct findings got = compare_stored(stored, sample->columns, &options, &engine);
        const char *fault = find_fault(&got, &want, sample);
        cr_assert_null(fault, "%s: seed %" PRIu64 ", %s and %s, %zu x %zu, %s", fault, trial.seed,
                       dtype_name(trial.dtypes[0]), dtype_name(trial.dtypes[1]), trial.rows, trial.columns,
                       isa_name(isa));
        findings_free(&got);
    }
    free(want.mismatches);
}

void run_trial(struct trial trial)
{
    uint64_t state = trial.seed;
    struct sample sample = {.rows = trial.rows, .columns = trial.columns};
    for (int side = 0; side < 2; side++) {
        sample.dtypes[side] = calloc(trial.columns, sizeof(enum dtype));
        sample.values[side] = calloc(trial.rows * trial.columns, sizeof(long double));
        cr_assert(sample.dtypes[side] && sample.values[side]);
        for (size_t column = 0; column < trial.columns; column++)
            sample.dtypes[side][column] =
                trial.is_table ? random_below(&state, DTYPE_COUNT) : trial.dtypes[side];
    }
    fill(&state, &sample);
    struct stored stored[2];
    for (int side = 0; side < 2; side++)
        stored[side] = store(&sample, side, trial.is_table, !trial.is_table && random_below(&state, 2));
    check_engines(trial, &state, &sample, stored);
    for (int side = 0; side < 2; side++) {
        free(stored[side].bytes);
        free((void *)stored[side].layout.fields);
        free(sample.dtypes[side]);
        free(sample.values[side]);
    }
}
