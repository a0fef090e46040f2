#include "shard/slot_words.h"

#include "common/extremes.h"
#include "cpu/sum.h"

static void put_sum(struct words *words, uint64_t slot, const struct sum_page *page)
{
    struct exact_sum sum = sum_in_page(page, slot % SLOTS_PER_PAGE);
    uint64_t missing = page->missing[slot % SLOTS_PER_PAGE];
    if (sum.high == 0 && sum.low == 0 && !sum.spill && !missing)
        return;
    int first;
    int64_t digits[LONG_SUM_DIGITS];
    int count = exact_sum_digits(sum, &first, digits);
    words_put(words, slot);
    words_put(words, missing);
    words_put(words, sum.spill && sum.spill->has_plus_infinity);
    words_put(words, sum.spill && sum.spill->has_minus_infinity);
    words_put(words, count && digits[0] < 0);
    words_put(words, (uint64_t)first);
    words_put(words, (uint64_t)count);
    for (int i = 0; i < count; i++)
        words_put(words, (uint64_t)(digits[i] < 0 ? -digits[i] : digits[i]));
}

static bool merge_sum(struct words *words, struct sum_page *page, size_t slot)
{
    page->missing[slot] += words_get(words);
    TRY(!words_get(words) || long_sum_add(&page->spills[slot], INFINITY));
    TRY(!words_get(words) || long_sum_add(&page->spills[slot], -INFINITY));
    int64_t sign = words_get(words) ? -1 : 1;
    // No sum of 2^64 doubles reaches the last digit.
    int first = (int)words_get_at_most(words, LONG_SUM_DIGITS - 1);
    int count = (int)words_get_at_most(words, LONG_SUM_DIGITS - 1 - (uint64_t)first);
    int64_t digits[LONG_SUM_DIGITS];
    for (int i = 0; i < count; i++)
        digits[i] = sign * (int64_t)words_get_at_most(words, UINT32_MAX);
    return long_sum_add_digits(&page->spills[slot], first, count, digits);
}

static void put_extremes(struct words *words, uint64_t slot, const struct extremes *extremes)
{
    if (!extremes->has_values && !extremes->missing)
        return;
    words_put(words, slot);
    words_put(words, extremes->missing);
    words_put(words, extremes->has_values);
    words_put_number(words, extremes_min(extremes));
    words_put(words, extremes->min_index);
    words_put_number(words, extremes_max(extremes));
    words_put(words, extremes->max_index);
}

static uint64_t get_within(struct words *words, uint64_t first, uint64_t end)
{
    return first + words_get_at_most(words, end - first - 1);
}

static void merge_extremes(struct words *words, struct slot_bounds bounds, struct extremes *extremes)
{
    extremes->missing += words_get(words);
    bool has_values = words_get(words);
    struct number min = words_get_number(words);
    uint64_t min_index = get_within(words, bounds.first_index, bounds.end_index);
    struct number max = words_get_number(words);
    uint64_t max_index = get_within(words, bounds.first_index, bounds.end_index);
    if (has_values)
        extremes_offer(extremes, min, min_index, max, max_index);
}

void put_slots(struct words *words, const struct slots *slots)
{
    for (uint64_t first = 0; first < slots->page_count * SLOTS_PER_PAGE; first += SLOTS_PER_PAGE) {
        const void *page = slots_page(slots, first);
        for (size_t i = 0; page && i < SLOTS_PER_PAGE; i++)
            if (slots->statistic->kind == STATISTIC_SUM)
                put_sum(words, first + i, page);
            else
                put_extremes(words, first + i, (const struct extremes *)page + i);
    }
}

bool merge_slots(struct words *words, struct slots *slots, struct slot_bounds bounds, struct error *error)
{
    TRY(slots_check_room(slots, bounds.end_slot, error));
    words->has_failed |= words_remain(words) &&
                         (bounds.first_slot >= bounds.end_slot || bounds.first_index >= bounds.end_index);
    while (words_remain(words)) {
        uint64_t slot = get_within(words, bounds.first_slot, bounds.end_slot);
        struct slot_page *page = slots_lock(slots, slot, 1, error);
        TRY(page);
        bool merged = true;
        if (slots->statistic->kind == STATISTIC_SUM)
            merged = merge_sum(words, (struct sum_page *)page->slots, slot % SLOTS_PER_PAGE);
        else
            merge_extremes(words, bounds, (struct extremes *)page->slots + slot % SLOTS_PER_PAGE);
        slots_unlock(page);
        TRY(merged || fail_to_spill(error));
    }
    return true;
}
