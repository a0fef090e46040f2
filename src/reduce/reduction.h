// Runs a statistic over an array, or sums points, on either engine.
#pragma once

#include "common/points.h"
#include "engine/stream.h"
#include "reduce/scope.h"
#include "reduce/slots.h"

struct reduction_worker {
    // Stands for `count` slots from `slot`, over several tiles: merging costs as much as 64 lines, under a
    // lock.
    void *page;
    uint64_t slot;
    size_t count;
    unsigned tiles;

    struct buffer scratch;
};

struct reduction {
    struct slots slots;
    enum scope scope;
    const struct array *array;

    int point_sets; // 0, unless points are summed
    bool keep_zeros;

    struct reduction_worker *workers;
    unsigned worker_count;
    struct card_window *card;
};

// Slots count among the selected columns.
void reduction_init(struct reduction *reduction, const struct statistic *statistic, enum scope scope);
// The slots are those of common/points.h.
void reduction_init_points(struct reduction *reduction, int sets, bool keep_zeros);
void reduction_free(struct reduction *reduction);

// `pair` is the second set of points, or nullptr.
bool reduction_run(struct reduction *reduction, struct array *array, struct array *pair,
                   const struct engine *engine, struct error *error);

struct reducer reduction_reducer(const struct reduction *reduction);

// How many slots there will be; UNKNOWN_SIZE for the rows of a stream.
static inline uint64_t reduction_slot_count(const struct reduction *reduction)
{
    if (reduction->point_sets)
        return POINT_SLOTS;
    if (reduction->scope == SCOPE_ROW)
        return shape_rows(&reduction->array->schema.shape);
    return reduction->scope == SCOPE_COLUMN ? reduction->array->selection.count : 1;
}
