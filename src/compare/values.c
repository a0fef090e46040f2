#include "compare/values.h"

#include <stdlib.h>

#include "compare/search.h"

// Each group costs a round trip to the card; a table with more is quicker brought back.
#define MOST_GROUPS_ON_CARD 16

// Of the two 16-bit types, bfloat16 has the coarser steps, and a range that holds the other's.
static enum dtype coarser_float(enum dtype a, enum dtype b)
{
    static const enum dtype coarsest_first[] = {DTYPE_BF16, DTYPE_F16, DTYPE_F32};
    for (size_t i = 0; i < COUNT_OF(coarsest_first); i++)
        if (a == coarsest_first[i] || b == coarsest_first[i])
            return coarsest_first[i];
    return DTYPE_F64;
}

struct pair_rules rules_for_types(const struct compare_options *options, enum dtype actual,
                                  enum dtype expected)
{
    return (struct pair_rules){
        .atol = options->atol,
        .rtol = options->rtol,
        .ulp = options->ulp,
        .has_ulp = options->has_ulp,
        .bitwise = options->bitwise,
        .integers = !dtype_is_float(actual) && !dtype_is_float(expected),
        .ulp_dtype = coarser_float(actual, expected),
    };
}

enum dtype selected_dtype(const struct array *array, uint64_t column)
{
    return schema_column_dtype(&array->schema, selection_position(&array->selection, column));
}

bool value_comparison_init(struct value_comparison *comparison, const struct array *arrays,
                           const struct compare_options *options, struct error *error)
{
    *comparison = (struct value_comparison){.options = options, .columns = arrays->selection.count};
    bool has_table = arrays[ACTUAL].schema.columns || arrays[EXPECTED].schema.columns;
    struct column_group *last = nullptr;
    for (uint64_t column = 0; column < comparison->columns; column = last->end) {
        struct pair_rules rules = rules_for_types(options, selected_dtype(&arrays[ACTUAL], column),
                                                  selected_dtype(&arrays[EXPECTED], column));
        if (!last || last->rules.integers != rules.integers || last->rules.ulp_dtype != rules.ulp_dtype) {
            TRY(buffer_reserve(&comparison->groups, comparison->group_count + 1, sizeof *last, error));
            last = (struct column_group *)comparison->groups.data + comparison->group_count++;
        }
        *last = (struct column_group){has_table ? column + 1 : comparison->columns, rules};
    }
    return true;
}

void value_comparison_free(struct value_comparison *comparison)
{
    for (size_t i = 0; i < comparison->partial_count; i++)
        findings_free(&comparison->partials[i]);
    free(comparison->partials);
    buffer_free(&comparison->groups);
    buffer_free(&comparison->card.downloaded);
}

static bool start(void *state, unsigned workers, struct error *error)
{
    struct value_comparison *comparison = state;
    TRY(comparison->partials = allocate(workers + 1, sizeof *comparison->partials, error));
    while (comparison->partial_count <= workers)
        TRY(findings_init(&comparison->partials[comparison->partial_count++], comparison->columns,
                          comparison->options->first, comparison->options->map, error));
    return true;
}

static bool search_groups(const struct value_comparison *comparison, struct surveyor *surveyor,
                          const struct tile *tiles, struct findings *findings, struct error *error)
{
    struct region part = tiles->region;
    uint64_t *first = part.transposed ? &part.first_line : &part.first_offset;
    size_t *count = part.transposed ? &part.lines : &part.width;
    uint64_t end = *first + *count;
    for (const struct column_group *group = comparison->groups.data; *first < end; group++) {
        if (group->end <= *first)
            continue;
        *count = smaller(group->end, end) - *first;
        TRY(search_tiles(surveyor, tiles, part, &group->rules, findings, error));
        *first += *count;
    }
    return true;
}

static bool consume(void *state, unsigned worker, const struct tile *tiles, struct error *error)
{
    struct value_comparison *comparison = state;
    struct surveyed_part room[CPU_SURVEY_CAPACITY];
    struct surveyor surveyor = cpu_surveyor(room);
    return search_groups(comparison, &surveyor, tiles, &comparison->partials[worker], error);
}

static bool start_on_gpu(void *state, struct CUstream_st *stream, struct error *error)
{
    return ARRSTAT_CUDA && gpu_surveyor(&((struct value_comparison *)state)->card, stream, error);
}

// Waits for its kernel, since what that finds decides what to look at next. Other tiles' copies go on
// meanwhile.
static bool consume_on_gpu(void *state, const struct tile *tiles, struct CUstream_st *, struct error *error)
{
    struct value_comparison *comparison = state;
    unsigned last = (unsigned)comparison->partial_count - 1;
    if (comparison->group_count <= MOST_GROUPS_ON_CARD)
        return search_groups(comparison, &comparison->card, tiles, &comparison->partials[last], error);
    struct tile copies[] = {tiles[ACTUAL], tiles[EXPECTED]};
    return comparison->card.download(&comparison->card, copies, error) && consume(state, last, copies, error);
}

const struct reducer compare_reducer = {
    .wants_spellings = true,
    .start = start,
    .consume = consume,
    .start_on_gpu = start_on_gpu,
    .consume_on_gpu = consume_on_gpu,
};

// Under --bitwise, the zeros of two types differ.
static bool are_sparse(const struct array *arrays, const struct compare_options *options,
                       const struct engine *engine)
{
    TRY(engine->device != DEVICE_GPU && !engine->shard.count);
    TRY(!options->bitwise || arrays[ACTUAL].schema.dtype == arrays[EXPECTED].schema.dtype);
    return !arrays[ACTUAL].selection.positions && !arrays[EXPECTED].selection.positions &&
           array_is_sparse(&arrays[ACTUAL]) && array_is_sparse(&arrays[EXPECTED]);
}

static uint64_t entry_place(const struct array *array, size_t entry)
{
    return entry < array->sparse->count ? array->sparse->entries[entry].place : UINT64_MAX;
}

// Zeros that neither side stores match, so each place that one stores is a tile, and there are no others.
static bool compare_entries(struct array *arrays, struct value_comparison *comparison, struct error *error)
{
    static const struct tiling tiling = {.chunk_bytes = MIB, .threads = 1};
    TRY(array_start(&arrays[ACTUAL], &tiling, error) && array_start(&arrays[EXPECTED], &tiling, error));
    TRY(start(comparison, 0, error));
    for (size_t next[2] = {};;) {
        uint64_t places[] = {entry_place(&arrays[ACTUAL], next[ACTUAL]),
                             entry_place(&arrays[EXPECTED], next[EXPECTED])};
        uint64_t place = smaller(places[ACTUAL], places[EXPECTED]);
        if (place == UINT64_MAX)
            return array_finish(&arrays[ACTUAL], error) && array_finish(&arrays[EXPECTED], error);
        struct region region = {false, place / comparison->columns, place % comparison->columns, 1, 1};
        struct number numbers[2] = {};
        struct tile tiles[2];
        for (int side = 0; side < 2; side++) {
            const struct array *array = &arrays[side];
            if (places[side] == place)
                numbers[side] =
                    number_load(&array->sparse->entries[next[side]++].value, 0, array->schema.dtype);
            tiles[side] =
                (struct tile){region, DTYPE_F64, 1, &numbers[side].value, &numbers[side].residue, nullptr};
        }
        TRY(consume(comparison, 0, tiles, error));
    }
}

bool compare_values(struct array *arrays, const struct compare_options *options, const struct engine *engine,
                    struct findings *findings, struct error *error)
{
    struct value_comparison comparison;
    bool succeeded =
        value_comparison_init(&comparison, arrays, options, error) &&
        (are_sparse(arrays, options, engine) ? compare_entries(arrays, &comparison, error)
                                             : stream_reduce(&arrays[ACTUAL], &arrays[EXPECTED],
                                                             &compare_reducer, &comparison, engine, error));
    for (size_t i = 0; succeeded && i < comparison.partial_count; i++)
        succeeded = findings_merge(findings, &comparison.partials[i], error);
    value_comparison_free(&comparison);
    return succeeded;
}
