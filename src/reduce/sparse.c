#include "reduce/sparse.h"

#include <stdlib.h>

#include "base/log.h"
#include "common/extremes.h"
#include "cpu/sum.h"

struct tally {
    const struct reduction *reduction;
    uint64_t slot_count;
    void **pages;
    uint64_t *first_gaps; // for extremes: how many of a slot's elements are stored before one is not
};

bool sparse_is_worthwhile(const struct reduction *reduction, const struct engine *engine)
{
    const struct array *array = reduction->array;
    const struct selection *selection = &array->selection;
    TRY(!reduction->point_sets && engine->device != DEVICE_GPU && !engine->shard.count);
    for (uint64_t i = 1; selection->positions && i < selection->count; i++)
        TRY(selection->positions[i - 1] < selection->positions[i]);
    return array_is_sparse(array);
}

static int compare_positions(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

// Turns a position in the file into one among the selected columns. False if it is not selected.
static bool find_selected(const struct selection *selection, uint64_t *column)
{
    if (!selection->positions)
        return *column < selection->count;
    const uint64_t *found =
        bsearch(column, selection->positions, selection->count, sizeof *column, compare_positions);
    TRY(found);
    *column = (uint64_t)(found - selection->positions);
    return true;
}

static struct extremes *extremes_of(const struct tally *tally, uint64_t slot)
{
    return (struct extremes *)tally->pages[slot / SLOTS_PER_PAGE] + slot % SLOTS_PER_PAGE;
}

static bool add_to_sum(struct sum_page *page, size_t slot, struct number number)
{
    page->missing[slot] += isnan(number.value) != 0;
    return isnan(number.value) ||
           (sum_add(page, slot, number.value) && (!number.residue || sum_add(page, slot, number.residue)));
}

static bool add_entries(const struct tally *tally, struct error *error)
{
    const struct array *array = tally->reduction->array;
    enum scope scope = tally->reduction->scope;
    uint64_t columns = shape_columns(&array->schema.shape);
    for (size_t i = 0; i < array->sparse->count; i++) {
        const struct sparse_entry *entry = &array->sparse->entries[i];
        uint64_t row = entry->place / columns;
        uint64_t column = entry->place % columns;
        if (!find_selected(&array->selection, &column))
            continue;
        uint64_t index = row * array->selection.count + column;
        uint64_t slot = scope == SCOPE_ROW ? row : scope == SCOPE_COLUMN ? column : 0;
        struct number number = number_load(&entry->value, 0, array->schema.dtype);
        if (!tally->first_gaps) {
            TRY(add_to_sum(tally->pages[slot / SLOTS_PER_PAGE], slot % SLOTS_PER_PAGE, number) ||
                fail_to_spill(error));
            continue;
        }
        tally->first_gaps[slot] += tally->first_gaps[slot] == (scope == SCOPE_ROW      ? column
                                                               : scope == SCOPE_COLUMN ? row
                                                                                       : index);
        if (isnan(number.value))
            extremes_of(tally, slot)->missing++;
        else
            extremes_offer(extremes_of(tally, slot), number, index, number, index);
    }
    return true;
}

// Of a slot's absent elements only the first can be an extreme, and none changes a sum.
static void offer_first_gaps(const struct tally *tally)
{
    const struct array *array = tally->reduction->array;
    enum scope scope = tally->reduction->scope;
    uint64_t columns = array->selection.count;
    uint64_t slot_size = shape_rows(&array->schema.shape) * columns / tally->slot_count;
    for (uint64_t slot = 0; slot < tally->slot_count; slot++) {
        uint64_t gap = tally->first_gaps[slot];
        uint64_t index = scope == SCOPE_COLUMN ? gap * columns + slot : slot * columns + gap;
        if (gap < slot_size)
            extremes_offer(extremes_of(tally, slot), number_from_double(0), index, number_from_double(0),
                           index);
    }
}

// Nothing else uses the slots meanwhile, so their pages need not stay locked.
static bool open_pages(struct tally *tally, struct slots *slots, struct error *error)
{
    TRY(slots_check_room(slots, tally->slot_count, error));
    TRY(tally->pages = allocate(divide_up(tally->slot_count, SLOTS_PER_PAGE), sizeof *tally->pages, error));
    for (uint64_t slot = 0; slot < tally->slot_count; slot += SLOTS_PER_PAGE) {
        struct slot_page *page =
            slots_lock(slots, slot, slots_in_page(slot, tally->slot_count - slot), error);
        TRY(page);
        tally->pages[slot / SLOTS_PER_PAGE] = page->slots;
        slots_unlock(page);
    }
    return slots->statistic->kind == STATISTIC_SUM ||
           (tally->first_gaps = allocate(tally->slot_count, sizeof *tally->first_gaps, error));
}

bool reduce_sparse(struct reduction *reduction, struct array *array, struct error *error)
{
    log_detail(array->file, "reducing only the %zu stored elements, on the CPU", array->sparse->count);
    struct tally tally = {.reduction = reduction, .slot_count = reduction_slot_count(reduction)};
    bool reduced = array_start(array, &(struct tiling){.chunk_bytes = MIB, .threads = 1}, error) &&
                   open_pages(&tally, &reduction->slots, error) && add_entries(&tally, error) &&
                   array_finish(array, error);
    if (reduced && tally.first_gaps)
        offer_first_gaps(&tally);
    free(tally.pages);
    free(tally.first_gaps);
    return reduced || fail_in(error, array->file);
}
