#include "reduce/assignment.h"

struct assignment assign_tile(const struct reduction *reduction, const struct tile *tile)
{
    const struct region *region = &tile->region;
    uint64_t columns = reduction->array->selection.count;
    struct block block = {
        tile->dtype,
        tile->data,
        tile->residues,
        tile->stride,
        region->lines,
        region->width,
        region->width,
        .first_index = region_row(region, 0, 0) * columns + region_column(region, 0, 0),
        .line_step = region->transposed ? 1 : columns,
        .offset_step = region->transposed ? columns : 1,
    };
    uint64_t slot = 0;
    if (reduction->scope != SCOPE_ALL) {
        if ((reduction->scope == SCOPE_ROW) != region->transposed)
            return (struct assignment){block, SLOT_PER_LINE, region->first_line};
        if (block.width > 1)
            return (struct assignment){block, SLOT_PER_OFFSET, region->first_offset};
        slot = region->first_offset;
    }
    // One long line is the quickest shape, if the indices allow it or are not needed.
    bool has_even_indices = block.width == 1 || block.line_step == block.width * block.offset_step;
    if (block.stride == block.width &&
        (has_even_indices || reduction->slots.statistic->kind == STATISTIC_SUM)) {
        block.offset_step = block.width == 1 ? block.line_step : block.offset_step;
        block.stride = block.period = block.width *= block.lines;
        block.lines = 1;
    }
    return (struct assignment){block, ALL_TO_ONE_SLOT, slot};
}

size_t assignment_slots(const struct assignment *assignment)
{
    if (assignment->kind == ALL_TO_ONE_SLOT)
        return 1;
    return assignment->kind == SLOT_PER_LINE ? assignment->block.lines : assignment->block.width;
}

struct block assignment_part(const struct assignment *assignment, size_t skipped, size_t count)
{
    const struct block *block = &assignment->block;
    if (assignment->kind == SLOT_PER_LINE)
        return block_crop(block, skipped, 0, count, block->width);
    return assignment->kind == SLOT_PER_OFFSET ? block_crop(block, 0, skipped, block->lines, count) : *block;
}
