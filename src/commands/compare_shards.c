#include "commands/compare_shards.h"

#include "commands/commands.h"
#include "commands/compare_result.h"
#include "compare/arrays.h"
#include "compare/folder.h"
#include "compare/json_tree.h"

static void put_settings(struct words *words, const struct compare_options *options,
                         const struct array_pair *pair)
{
    words_put_double(words, options->atol);
    words_put_double(words, options->rtol);
    words_put_text(words, options->allow);
    const uint64_t numbers[] = {
        options->ulp,
        options->has_ulp,
        options->bitwise,
        options->first,
        options->map,
        pair->columns_agree,
        pair->borrows_shape[ACTUAL],
        pair->borrows_shape[EXPECTED],
    };
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        words_put(words, numbers[i]);
}

static void get_settings(struct words *words, struct compare_options *options, struct array_pair *pair)
{
    options->atol = words_get_double(words);
    options->rtol = words_get_double(words);
    options->allow = words_get_span(words).data;
    options->ulp = words_get(words);
    options->has_ulp = words_get(words);
    options->bitwise = words_get(words);
    options->first = words_get(words);
    options->map = words_get(words);
    pair->columns_agree = words_get_at_most(words, pair->arrays[ACTUAL].selection.count ==
                                                       pair->arrays[EXPECTED].selection.count);
    pair->borrows_shape[ACTUAL] = words_get(words);
    pair->borrows_shape[EXPECTED] = words_get(words);
}

static void put_pair(struct words *words, const struct pair *pair)
{
    words_put(words, pair->place);
    for (int side = 0; side < 2; side++) {
        words_put_number(words, pair->cells[side].number);
        words_put_span(words, pair->cells[side].text);
    }
}

static struct pair get_pair(struct words *words, uint64_t count)
{
    struct pair pair = {.place = words_get(words)};
    words->has_failed |= pair.place >= count;
    for (int side = 0; side < 2; side++) {
        struct cell *cell = &pair.cells[side];
        cell->number = words_get_number(words);
        cell->text = words_get_span(words);
        cell->kind = cell->text.data ? CELL_TEXT : CELL_FLOAT;
    }
    return pair;
}

static void put_findings(struct words *words, const struct findings *findings)
{
    const struct summary *summary = &findings->summary;
    words_put(words, summary->mismatches);
    words_put(words, summary->hard_mismatches);
    words_put(words, summary->missing[ACTUAL]);
    words_put(words, summary->missing[EXPECTED]);
    words_put(words, findings->first_hard);
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        words_put_number(words, summary->worst[metric]);
        if (summary->worst[metric].value != NO_ERROR)
            put_pair(words, &findings->worst[metric]);
    }
    if (findings->map) {
        words_put(words, (uint64_t)__builtin_ctzll(findings->map->cell_height));
        for (size_t cell = 0; cell < MAP_CELLS; cell++)
            words_put(words, findings->map->counts[cell]);
    }
    for (size_t i = 0; i < findings->first_count; i++)
        put_pair(words, &findings_first(findings)[i]);
}

// Merges the words into the findings, which cover `count` pairs.
static bool merge_findings(struct words *words, struct findings *findings, uint64_t count,
                           struct error *error)
{
    struct findings shard = {.summary = empty_summary()};
    struct summary *summary = &shard.summary;
    summary->mismatches = words_get_at_most(words, count);
    summary->hard_mismatches = words_get_at_most(words, count);
    summary->missing[ACTUAL] = words_get_at_most(words, count);
    summary->missing[EXPECTED] = words_get_at_most(words, count);
    shard.first_hard = words_get(words);
    words->has_failed |= summary->hard_mismatches && shard.first_hard >= count;
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        summary->worst[metric] = words_get_number(words);
        if (summary->worst[metric].value != NO_ERROR)
            shard.worst[metric] = get_pair(words, count);
    }
    struct map map;
    if (findings->map) {
        map = *findings->map;
        map.cell_height = (uint64_t)1 << words_get_at_most(words, 53);
        for (size_t cell = 0; cell < MAP_CELLS; cell++)
            map.counts[cell] = words_get(words);
        shard.map = &map;
    }
    TRY(findings_merge(findings, &shard, error));
    while (words_remain(words) && !words->has_failed) {
        struct pair pair = get_pair(words, count);
        TRY(findings_offer_mismatch(findings, &pair, error));
    }
    return true;
}

static bool compare_share(const struct options *options, struct printer *printer, struct operand *operands,
                          struct error *error)
{
    if (is_json(&operands[ACTUAL].input) || is_json(&operands[EXPECTED].input))
        return fail(error, "JSON cannot be sharded; leave out --shard");
    TRY(check_single_arrays(operands, error));
    if (operands_match_by_name(operands))
        return fail(error, "--shard takes one array a side; pick each with FILE:NAME");
    struct array_pair pair;
    bool succeeded = array_pair_open(&pair, operands, (size_t[]){0, 0}, &options->read, error) &&
                     array_pair_read(&pair, &options->compare, &options->engine, error);
    if (succeeded) {
        struct partial_body body = {};
        put_settings(&body.settings, &options->compare, &pair);
        put_findings(&body.state, &pair.findings);
        succeeded =
            partial_print(options, printer, &pair.arrays[ACTUAL], &pair.arrays[EXPECTED], &body, error);
    }
    array_pair_close(&pair);
    return succeeded;
}

bool emit_compare_partial(const struct options *options, struct printer *printer, struct error *error)
{
    if (is_folder(options->files[ACTUAL]) || is_folder(options->files[EXPECTED]))
        return fail(error, "directories cannot be sharded; share their files out with --include");
    struct operand operands[2];
    bool succeeded = operands_open(operands, (const char *const *)options->files, &options->read,
                                   &options->compare, error) &&
                     compare_share(options, printer, operands, error);
    operands_close(operands);
    return succeeded;
}

static bool merge_pair(struct partials *partials, struct compare_options *options, struct array_pair *pair,
                       struct error *error)
{
    get_settings(partials->settings, options, pair);
    partials->settings->has_failed |= partials->array_count != 2;
    const struct array *actual = &pair->arrays[ACTUAL];
    uint64_t count = shape_rows(&actual->schema.shape) * actual->selection.count;
    TRY(findings_init(&pair->findings, actual->selection.count, options->first, options->map, error));
    for (size_t i = 0; i < partials->count; i++)
        TRY(merge_findings(partials_state(partials, i), &pair->findings, count, error));
    return partials_check_read(partials, error);
}

bool merge_compare(struct partials *partials, const struct options *, struct printer *printer,
                   enum status *status, struct error *error)
{
    struct compare_options settings = {};
    struct array_pair pair = {.arrays = {partials->arrays[ACTUAL], partials->arrays[EXPECTED]}}; // borrowed
    struct outcome outcome = {.options = &settings};
    bool succeeded = merge_pair(partials, &settings, &pair, error) &&
                     array_pair_conclude(&pair, &outcome, error) && emit_outcome(printer, &outcome, error);
    if (outcome.verdict != VERDICT_EQUAL)
        *status = STATUS_NO;
    findings_free(&pair.findings);
    return succeeded;
}
