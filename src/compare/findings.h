// What a comparison has found so far: the one partial result of threads, the card and shards.
#pragma once

#include "common/tolerance.h"
#include "compare/map.h"

enum side { ACTUAL, EXPECTED };

enum cell_kind {
    CELL_FLOAT,
    CELL_INTEGER,
    CELL_TEXT,
    CELL_WORD,   // JSON's true, false, null, [] and {}, and numbers that fit no type
    CELL_ABSENT, // a JSON leaf that only the other side has
};

struct cell {
    enum cell_kind kind;
    struct number number;
    struct span text;
};

struct pair {
    uint64_t place; // in row-major order, among the selected columns
    struct cell cells[2];
};

struct findings {
    uint64_t columns, first_limit;
    struct summary summary;
    struct pair worst[METRIC_COUNT]; // where summary.worst was found
    uint64_t first_hard;             // the place of the first hard mismatch, or UINT64_MAX

    // The earliest mismatches, which own their text: a heap with the latest on top, until they are sorted.
    struct buffer first;
    size_t first_count;

    struct map *map; // or nullptr
};

// Call findings_free() whatever the outcome.
bool findings_init(struct findings *findings, uint64_t columns, uint64_t first_limit, bool has_map,
                   struct error *error);
void findings_free(struct findings *findings);

// Cells that are not numbers match only if they are spelled alike.
struct summary judge_cells(const struct cell *cells, bool same_bits, const struct pair_rules *rules);

// Adds a summary's counts, but not its errors, since these need a place.
void findings_count(struct findings *findings, const struct summary *summary);

// Keeps the pair if it is among the worst or the first. Offer each pair at most once.
bool findings_offer(struct findings *findings, const struct pair *pair, const struct summary *judged,
                    struct error *error);
bool findings_offer_mismatch(struct findings *findings, const struct pair *pair, struct error *error);

// Pairs with this summary have nothing to offer from the returned place on.
uint64_t findings_reach(const struct findings *findings, const struct summary *summary);

// Relative errors up to the returned one are of no interest from `place` on.
double findings_bar(const struct findings *findings, uint64_t place);

bool findings_merge(struct findings *into, const struct findings *from, struct error *error);

// Once nothing more will be offered.
void findings_sort(struct findings *findings);

static inline struct pair *findings_first(const struct findings *findings)
{
    return findings->first.data;
}
