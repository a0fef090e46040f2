#include "reduce/on_cpu.h"

#include "cpu/convert.h"
#include "cpu/points.h"
#include "cpu/sum.h"

// Going along a shorter line would cost more in its start and end than in its elements.
#define SHORT_LINE_BYTES 256
// With fewer lines, merging private slots would cost more than waiting for the shared ones.
#define FEW_LINES 16
// Long sums outgrow two doubles, and a fresh page puts them back on the quick path.
#define MOST_TILES_A_PAGE 16
#define VECTOR_ELEMENTS 64

static bool has_short_lines(const struct block *block)
{
    return block->lines > 1 && block->width * dtype_size(block->dtype) < SHORT_LINE_BYTES;
}

// How many short lines to lay side by side: whole vectors, up to a page of memory, if there are lines to
// spare.
static size_t lines_abreast(const struct block *block)
{
    size_t wanted = smaller(4 * KIB / dtype_size(block->dtype) / block->width, block->lines / 64);
    if (block->stride != block->width || wanted < 2)
        return 1;
    size_t whole = VECTOR_ELEMENTS / smaller(block->width & -block->width, VECTOR_ELEMENTS);
    return wanted < whole ? wanted : wanted / whole * whole;
}

// Merges `groups` groups of `period` slots into the first.
static bool fold(const struct statistic *statistic, void *page, size_t groups, size_t period)
{
    while (groups > 1) {
        size_t moved = groups / 2;
        groups -= moved;
        TRY(statistic->move(page, 0, page, groups * period, moved * period));
    }
    return true;
}

// Into the first `block->width` slots of a private page.
static bool go_down(const struct statistic *statistic, const struct block *block, void *page)
{
    size_t abreast = lines_abreast(block);
    struct block wide = *block;
    wide.lines /= abreast;
    wide.width *= abreast;
    wide.stride *= abreast;
    struct block rest = block_crop(block, wide.lines * abreast, 0, block->lines % abreast, block->width);
    return statistic->down(&wide, page, 0) && (!rest.lines || statistic->down(&rest, page, 0)) &&
           fold(statistic, page, abreast, block->width);
}

static bool go_down_in_place(struct slots *slots, const struct block *block, uint64_t slot,
                             struct error *error)
{
    struct slot_page *page = slots_lock(slots, slot, block->width, error);
    TRY(page);
    bool done = slots->statistic->down(block, page->slots, slot % SLOTS_PER_PAGE);
    slots_unlock(page);
    return done || fail_to_spill(error);
}

bool flush_worker(struct slots *slots, struct reduction_worker *worker, struct error *error)
{
    size_t count = worker->count;
    worker->count = worker->tiles = 0;
    return slots_absorb(slots, worker->slot, worker->page, count, error);
}

// Makes the worker's page stand for these slots.
static bool claim_page(struct slots *slots, struct reduction_worker *worker, uint64_t slot, size_t count,
                       struct error *error)
{
    if (worker->slot != slot || worker->count != count || worker->tiles == MOST_TILES_A_PAGE)
        TRY(flush_worker(slots, worker, error));
    worker->slot = slot;
    worker->count = count;
    worker->tiles++;
    return true;
}

static bool reduce_all(struct slots *slots, struct reduction_worker *worker, const struct block *block,
                       uint64_t slot, struct error *error)
{
    const struct statistic *statistic = slots->statistic;
    void *page = worker->page;
    TRY(claim_page(slots, worker, slot, 1, error));
    bool done = has_short_lines(block)
                    ? go_down(statistic, block, page) && fold(statistic, page, block->width, 1)
                    : statistic->along(block, page, 0, 0);
    return done || fail_to_spill(error);
}

static bool reduce_offsets(struct slots *slots, struct reduction_worker *worker, const struct block *block,
                           uint64_t slot, struct error *error)
{
    if (block->lines < FEW_LINES)
        return go_down_in_place(slots, block, slot, error);
    return claim_page(slots, worker, slot, block->width, error) &&
           (go_down(slots->statistic, block, worker->page) || fail_to_spill(error));
}

static bool reduce_lines(struct slots *slots, struct reduction_worker *worker, const struct block *block,
                         uint64_t slot, struct error *error)
{
    if (!has_short_lines(block) || block->residues)
        return claim_page(slots, worker, slot, block->lines, error) &&
               (slots->statistic->along(block, worker->page, 0, 1) || fail_to_spill(error));

    // Transposed, short lines become offsets. The padding keeps its lines out of each other's cache sets.
    size_t size = dtype_size(block->dtype);
    size_t stride = block->lines + VECTOR_ELEMENTS / size;
    TRY(buffer_reserve(&worker->scratch, stride * block->width, size, error));
    convert_kernels(block->dtype)
        ->gather(block->data, size, block->stride * size, block->width, block->lines, worker->scratch.data,
                 stride);
    struct block turned = {block->dtype,       worker->scratch.data, nullptr,      stride,
                           block->width,       block->lines,         block->lines, block->first_index,
                           block->offset_step, block->line_step};
    return go_down_in_place(slots, &turned, slot, error);
}

bool reduce_on_cpu(struct slots *slots, struct reduction_worker *worker, const struct assignment *assignment,
                   struct error *error)
{
    if (assignment->kind == ALL_TO_ONE_SLOT)
        return reduce_all(slots, worker, &assignment->block, assignment->slot, error);
    size_t count = assignment_slots(assignment);
    for (size_t done = 0, step; done < count; done += step) {
        uint64_t slot = assignment->slot + done;
        step = slots_in_page(slot, count - done);
        struct block part = assignment_part(assignment, done, step);
        TRY(assignment->kind == SLOT_PER_LINE ? reduce_lines(slots, worker, &part, slot, error)
                                              : reduce_offsets(slots, worker, &part, slot, error));
    }
    return true;
}

static bool sum_point_run(const struct reduction *reduction, const struct tile *tiles, size_t first,
                          size_t count, struct reduction_worker *worker, struct dropped_points *dropped)
{
    size_t size = dtype_size(tiles->dtype);
    struct point_set sets[2];
    for (int i = 0; i < reduction->point_sets; i++) {
        size_t point_step = tiles->region.transposed ? 1 : tiles[i].stride;
        sets[i] = (struct point_set){(const char *)tiles[i].data + first * point_step * size, point_step,
                                     tiles->region.transposed ? tiles[i].stride : 1};
    }
    char *axes = worker->scratch.data;
    points_kernels(tiles->dtype)
        ->sift(sets, reduction->point_sets, count, reduction->keep_zeros, axes, dropped);
    for (int slot = 0; slot < reduction->point_sets * POINT_AXES; slot++) {
        char *axis = axes + (size_t)slot * POINTS_PER_RUN * size;
        const struct tile *tile = &tiles[slot / POINT_AXES];
        const struct point_set *set = &sets[slot / POINT_AXES];
        // Each axis asks for a third of the next run, so that the memory works while the sums do.
        size_t third = slot % POINT_AXES * (tiles->region.transposed ? set->axis_step : count);
        uintptr_t ahead = (uintptr_t)set->data + (third + set->point_step * count) * size;
        TRY(sum_kernels(tiles->dtype)->along(axis, count, ahead, worker->page, slot));

        // Only a coordinate that was kept, and so is not zero, can have a residue to add.
        int64_t residues = 0;
        for (size_t i = 0; tile->residues && i < count; i++)
            if (((const double *)axis)[i] != 0)
                residues +=
                    tile->residues[(first + i) * set->point_step + slot % POINT_AXES * set->axis_step];
        TRY(sum_add(worker->page, slot, (double)residues));
    }
    return true;
}

bool sum_points_on_cpu(struct reduction *reduction, struct reduction_worker *worker, const struct tile *tiles,
                       struct error *error)
{
    size_t points = tiles->region.transposed ? tiles->region.width : tiles->region.lines;
    TRY(buffer_reserve(&worker->scratch, 2 * POINT_AXES * POINTS_PER_RUN, dtype_size(tiles->dtype), error));
    TRY(claim_page(&reduction->slots, worker, 0, POINT_SLOTS, error));
    struct dropped_points dropped = {0, 0};
    bool done = true;
    for (size_t first = 0; done && first < points; first += POINTS_PER_RUN)
        done =
            sum_point_run(reduction, tiles, first, smaller(POINTS_PER_RUN, points - first), worker, &dropped);
    done = done && sum_add(worker->page, SLOT_ZERO_POINTS, (double)dropped.zero) &&
           sum_add(worker->page, SLOT_MISSING_POINTS, (double)dropped.missing);
    return done || fail_to_spill(error);
}
