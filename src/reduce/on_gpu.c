#include "reduce/on_gpu.h"

#include <stdlib.h>

#include "common/extremes.h"
#include "common/points.h"
#include "cpu/sum.h"
#include "cuda/reduce/reduce.h"

// With a spill for each, these take 280 MiB of the card.
#define WINDOW_SLOTS (512 * KIB)
#define MOST_SPILLS_PER_SLOT 1024
#define SLOTS_PER_COPY (16 * SLOTS_PER_PAGE)

struct card_window {
    struct card_slots slots;
    uint64_t first;                    // the host's slot for the card's slot 0
    size_t touched_first, touched_end; // on the card
    uint64_t additions; // to any one slot since the last drain, which is when the spills' digits are carried

    void *page;
    struct buffer entries, has_spilled, spills;
};

static size_t entry_bytes(const struct card_window *window)
{
    return window->slots.kind == STATISTIC_SUM ? sizeof(struct card_sum) : sizeof(struct extremes);
}

static bool reserve_zeros(struct card_buffer *buffer, size_t size, cudaStream_t stream, struct error *error)
{
    return card_buffer_reserve(buffer, size, error) &&
           CUDA_OK(cudaMemsetAsync(buffer->data, 0, size, stream), error);
}

bool card_window_open(void *state, cudaStream_t stream, struct error *error)
{
    struct reduction *reduction = state;
    const struct statistic *statistic = reduction->slots.statistic;
    const struct gpu *gpu = gpu_start(error);
    TRY(gpu);
    struct card_window *window = reduction->card = allocate(1, sizeof *window, error);
    TRY(window);
    TRY(window->page = allocate(1, statistic->page_bytes, error));
    size_t count = larger(smaller(reduction_slot_count(reduction), WINDOW_SLOTS), 1);
    struct card_slots *slots = &window->slots;
    slots->kind = statistic->kind;
    slots->multiprocessors = gpu->multiprocessors;
    slots->spills_per_slot = (unsigned)smaller(divide_up(SLOTS_PER_PAGE, count), MOST_SPILLS_PER_SLOT);
    window->touched_first = WINDOW_SLOTS;
    TRY(reserve_zeros(&slots->entries, count * entry_bytes(window), stream, error));
    return statistic->kind != STATISTIC_SUM ||
           (reserve_zeros(&slots->has_spilled, count, stream, error) &&
            reserve_zeros(&slots->spills, count * slots->spills_per_slot * sizeof(struct card_spill), stream,
                          error));
}

void card_window_free(struct card_window *window)
{
    card_buffer_free(&window->slots.entries);
    card_buffer_free(&window->slots.scratch);
    card_buffer_free(&window->slots.spills);
    card_buffer_free(&window->slots.has_spilled);
    if (window->page && window->slots.kind == STATISTIC_SUM)
        sum_statistic.release(window->page, SLOTS_PER_PAGE);
    free(window->page);
    buffer_free(&window->entries);
    buffer_free(&window->has_spilled);
    buffer_free(&window->spills);
    free(window);
}

// Moves `count` items from the card, leaving zeros there.
static bool take(const struct card_buffer *from, size_t first, size_t count, size_t size, struct buffer *into,
                 cudaStream_t stream, struct error *error)
{
    char *start = (char *)from->data + first * size;
    TRY(buffer_reserve(into, count, size, error));
    CUDA_TRY(cudaMemcpyAsync(into->data, start, count * size, cudaMemcpyDeviceToHost, stream), error);
    CUDA_TRY(cudaMemsetAsync(start, 0, count * size, stream), error);
    CUDA_TRY(cudaStreamSynchronize(stream), error);
    return true;
}

static bool add_spill(struct long_sum **sum, const struct card_spill *spill)
{
    return long_sum_add_digits(sum, 0, SPILL_DIGITS, spill->digits) &&
           (!spill->has_plus_infinity || long_sum_add(sum, INFINITY)) &&
           (!spill->has_minus_infinity || long_sum_add(sum, -INFINITY));
}

// Fills the window's page from the copied sums, of which `sums` is the card's slot `first`.
static bool unpack_sums(struct card_window *window, const struct card_sum *sums, const uint8_t *has_spilled,
                        size_t first, size_t count, cudaStream_t stream, struct error *error)
{
    struct sum_page *page = window->page;
    size_t spilled_first = count;
    size_t spilled_end = 0;
    for (size_t i = 0; i < count; i++) {
        page->high[i] = sums[i].high;
        page->low[i] = sums[i].low;
        page->missing[i] = sums[i].missing;
        if (has_spilled[i]) {
            spilled_first = smaller(spilled_first, i);
            spilled_end = i + 1;
        }
    }
    if (!spilled_end)
        return true;
    size_t copies = window->slots.spills_per_slot;
    TRY(take(&window->slots.spills, first + spilled_first, spilled_end - spilled_first,
             copies * sizeof(struct card_spill), &window->spills, stream, error));
    const struct card_spill *spills = window->spills.data;
    for (size_t i = spilled_first; i < spilled_end; i++, spills += copies)
        for (size_t copy = 0; has_spilled[i] && copy < copies; copy++)
            TRY(add_spill(&page->spills[i], &spills[copy]) || fail_to_spill(error));
    return true;
}

static bool drain_slots(struct reduction *reduction, size_t first, size_t count, cudaStream_t stream,
                        struct error *error)
{
    struct card_window *window = reduction->card;
    bool is_sum = window->slots.kind == STATISTIC_SUM;
    TRY(take(&window->slots.entries, first, count, entry_bytes(window), &window->entries, stream, error));
    TRY(!is_sum || take(&window->slots.has_spilled, first, count, 1, &window->has_spilled, stream, error));
    for (size_t done = 0; done < count; done += SLOTS_PER_PAGE) {
        size_t step = smaller(SLOTS_PER_PAGE, count - done);
        void *entries = (char *)window->entries.data + done * entry_bytes(window);
        TRY(!is_sum || unpack_sums(window, entries, (uint8_t *)window->has_spilled.data + done, first + done,
                                   step, stream, error));
        TRY(slots_absorb(&reduction->slots, window->first + first + done, is_sum ? window->page : entries,
                         step, error));
    }
    return true;
}

bool card_window_drain(void *state, cudaStream_t stream, struct error *error)
{
    struct reduction *reduction = state;
    struct card_window *window = reduction->card;
    for (size_t first = window->touched_first; first < window->touched_end; first += SLOTS_PER_COPY)
        TRY(drain_slots(reduction, first, smaller(SLOTS_PER_COPY, window->touched_end - first), stream,
                        error));
    window->touched_first = WINDOW_SLOTS;
    window->touched_end = 0;
    window->additions = 0;
    return true;
}

// Moves the window over `count` slots from `slot`, which do not cross a multiple of WINDOW_SLOTS.
static bool reach(struct reduction *reduction, uint64_t slot, size_t count, uint64_t additions,
                  cudaStream_t stream, struct error *error)
{
    struct card_window *window = reduction->card;
    size_t on_card = slot % WINDOW_SLOTS;
    if (window->first != slot - on_card || window->additions > ADDITIONS_BEFORE_CARRY)
        TRY(card_window_drain(reduction, stream, error));
    window->first = slot - on_card;
    window->touched_first = smaller(window->touched_first, on_card);
    window->touched_end = larger(window->touched_end, on_card + count);
    if (window->slots.kind == STATISTIC_SUM)
        window->additions += additions;
    return true;
}

bool card_window_consume(void *state, const struct tile *tiles, cudaStream_t stream, struct error *error)
{
    struct reduction *reduction = state;
    struct card_slots *slots = &reduction->card->slots;
    uint64_t elements = tiles->region.lines * tiles->region.width;
    if (reduction->point_sets)
        return reach(reduction, 0, POINT_SLOTS, elements / POINT_AXES, stream, error) &&
               cuda_sum_points(slots, tiles, reduction->point_sets, reduction->keep_zeros, stream, error);

    struct assignment assignment = assign_tile(reduction, tiles);
    size_t count = assignment_slots(&assignment);
    for (size_t done = 0, step; done < count; done += step) {
        size_t slot = (assignment.slot + done) % WINDOW_SLOTS;
        step = smaller(count - done, WINDOW_SLOTS - slot);
        struct block part = assignment_part(&assignment, done, step);
        TRY(reach(reduction, assignment.slot + done, step, part.lines * part.width / step, stream, error));
        TRY(assignment.kind == SLOT_PER_OFFSET
                ? cuda_reduce_down(slots, &part, slot, stream, error)
                : cuda_reduce_along(slots, &part, slot, assignment.kind == SLOT_PER_LINE, stream, error));
    }
    return true;
}
