#include "compare/findings.h"

#include <stdlib.h>

bool findings_init(struct findings *findings, uint64_t columns, uint64_t first_limit, bool has_map,
                   struct error *error)
{
    *findings = (struct findings){
        .columns = columns, .first_limit = first_limit, .summary = empty_summary(), .first_hard = UINT64_MAX};
    if (has_map)
        TRY(findings->map = map_new(columns, error));
    return true;
}

static void free_text(struct pair *pair)
{
    for (int side = 0; side < 2; side++)
        free((char *)pair->cells[side].text.data);
}

void findings_free(struct findings *findings)
{
    for (size_t i = 0; i < findings->first_count; i++)
        free_text(&findings_first(findings)[i]);
    buffer_free(&findings->first);
    free(findings->map);
    *findings = (struct findings){};
}

static bool is_number(const struct cell *cell)
{
    return cell->kind <= CELL_INTEGER;
}

struct summary judge_cells(const struct cell *cells, bool same_bits, const struct pair_rules *rules)
{
    if (is_number(&cells[ACTUAL]) && is_number(&cells[EXPECTED]))
        return judge_pair(cells[ACTUAL].number, cells[EXPECTED].number, same_bits, rules);
    struct summary pair = empty_summary();
    struct span a = cells[ACTUAL].text;
    struct span e = cells[EXPECTED].text;
    pair.mismatches = pair.hard_mismatches = cells[ACTUAL].kind != cells[EXPECTED].kind || a.size != e.size ||
                                             (a.size && memcmp(a.data, e.data, a.size) != 0);
    for (int side = 0; side < 2; side++)
        pair.missing[side] = is_number(&cells[side]) && isnan(cells[side].number.value);
    return pair;
}

void findings_count(struct findings *findings, const struct summary *summary)
{
    struct summary counts = *summary;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        counts.worst[metric] = number_from_double(NO_ERROR);
    summary_merge(&findings->summary, &counts);
}

static uint64_t reach_of_error(const struct findings *findings, int metric, struct number error)
{
    struct number record = findings->summary.worst[metric];
    if (error.value == NO_ERROR || number_less(error, record))
        return 0;
    return number_equal(error, record) ? findings->worst[metric].place : UINT64_MAX;
}

static uint64_t reach_of_mismatch(const struct findings *findings)
{
    if (findings->first_count < findings->first_limit)
        return UINT64_MAX;
    return findings->first_count ? findings_first(findings)->place : 0;
}

uint64_t findings_reach(const struct findings *findings, const struct summary *summary)
{
    uint64_t reach = summary->mismatches ? reach_of_mismatch(findings) : 0;
    reach = larger(reach, summary->hard_mismatches ? findings->first_hard : 0);
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        reach = larger(reach, reach_of_error(findings, metric, summary->worst[metric]));
    return reach;
}

double findings_bar(const struct findings *findings, uint64_t place)
{
    double record = findings->summary.worst[METRIC_RELATIVE].value;
    return place < findings->worst[METRIC_RELATIVE].place ? nextafter(record, 0) : record;
}

static void offer_worst(struct findings *findings, int metric, struct number error, const struct pair *pair)
{
    if (pair->place < reach_of_error(findings, metric, error)) {
        findings->summary.worst[metric] = error;
        findings->worst[metric] = *pair;
    }
}

static void heap_push(struct pair *heap, size_t count, const struct pair *pair)
{
    size_t at = count;
    for (; at && heap[(at - 1) / 2].place < pair->place; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = *pair;
}

static void heap_replace_top(struct pair *heap, size_t count, const struct pair *pair)
{
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && heap[child].place < heap[child + 1].place;
        if (heap[child].place < pair->place)
            break;
        heap[at] = heap[child];
    }
    heap[at] = *pair;
}

bool findings_offer_mismatch(struct findings *findings, const struct pair *pair, struct error *error)
{
    if (pair->place >= reach_of_mismatch(findings))
        return true;
    bool is_full = findings->first_count == findings->first_limit;
    TRY(is_full || buffer_reserve(&findings->first, findings->first_count + 1, sizeof *pair, error));
    struct pair copy = *pair;
    bool is_copied = true;
    for (int side = 0; side < 2; side++) {
        struct span *text = &copy.cells[side].text;
        if (text->data) {
            text->data = copy_text(text->data, text->size, error);
            is_copied &= text->data != nullptr;
        }
    }
    if (is_full) {
        free_text(findings_first(findings));
        heap_replace_top(findings_first(findings), findings->first_count, &copy);
    } else {
        heap_push(findings_first(findings), findings->first_count++, &copy);
    }
    return is_copied;
}

bool findings_offer(struct findings *findings, const struct pair *pair, const struct summary *judged,
                    struct error *error)
{
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        offer_worst(findings, metric, judged->worst[metric], pair);
    if (judged->hard_mismatches)
        findings->first_hard = smaller(findings->first_hard, pair->place);
    return !judged->mismatches || findings_offer_mismatch(findings, pair, error);
}

bool findings_merge(struct findings *into, const struct findings *from, struct error *error)
{
    findings_count(into, &from->summary);
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        offer_worst(into, metric, from->summary.worst[metric], &from->worst[metric]);
    into->first_hard = smaller(into->first_hard, from->first_hard);
    if (into->map && from->map)
        map_merge(into->map, from->map);
    for (size_t i = 0; i < from->first_count; i++)
        TRY(findings_offer_mismatch(into, &findings_first(from)[i], error));
    return true;
}

static int compare_places(const void *a, const void *b)
{
    uint64_t first = ((const struct pair *)a)->place;
    uint64_t second = ((const struct pair *)b)->place;
    return (first > second) - (first < second);
}

void findings_sort(struct findings *findings)
{
    if (findings->first_count)
        qsort(findings_first(findings), findings->first_count, sizeof(struct pair), compare_places);
}
