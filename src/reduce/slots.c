#include "reduce/slots.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/integers.h"

#define MOST_SLAB_PAGES 256

void slots_init(struct slots *slots, const struct statistic *statistic)
{
    *slots = (struct slots){.statistic = statistic, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void slots_free(struct slots *slots)
{
    struct slot_page **pages = slots->pages.data;
    for (uint64_t i = 0; i < slots->page_count; i++) {
        if (pages[i] && slots->statistic->release)
            slots->statistic->release(pages[i]->slots, pages[i]->used);
        if (pages[i] && !pages[i]->starts_slab)
            pages[i] = NULL;
    }
    for (uint64_t i = 0; i < slots->page_count; i++)
        free(pages[i]);
    buffer_free(&slots->pages);
}

bool slots_check_room(const struct slots *slots, uint64_t count, struct error *error)
{
    double bytes = (double)count / SLOTS_PER_PAGE * (double)slots->statistic->page_bytes;
    if (bytes < 64.0 * MIB || bytes <= (double)memory_available())
        return true;
    return fail(error,
                "too little memory for %" PRIu64 " results (%.3g bytes); pick fewer columns, or use --by all",
                count, bytes);
}

static struct slot_page *make_page(struct slots *slots, struct error *error)
{
    size_t size = round_up(sizeof(struct slot_page) + slots->statistic->page_bytes, 64);
    bool starts_slab = !slots->slab_pages_left;
    if (starts_slab) {
        size_t pages = smaller(larger(8 * slots->slab_pages, 1), MOST_SLAB_PAGES);
        if (!(slots->slab_rest = allocate(pages, size, error)))
            return NULL;
        slots->slab_pages = slots->slab_pages_left = pages;
    }
    struct slot_page *page = (struct slot_page *)slots->slab_rest;
    slots->slab_rest += size;
    slots->slab_pages_left--;
    page->starts_slab = starts_slab;
    pthread_mutex_init(&page->lock, NULL);
    return page;
}

static struct slot_page *find_or_make_page(struct slots *slots, uint64_t number, struct error *error)
{
    if (!buffer_reserve(&slots->pages, number + 1, sizeof(struct slot_page *), error))
        return NULL;
    struct slot_page **pages = slots->pages.data;
    while (slots->page_count <= number)
        pages[slots->page_count++] = NULL;
    if (!pages[number])
        pages[number] = make_page(slots, error);
    return pages[number];
}

struct slot_page *slots_lock(struct slots *slots, uint64_t slot, size_t count, struct error *error)
{
    pthread_mutex_lock(&slots->lock);
    struct slot_page *page = find_or_make_page(slots, slot / SLOTS_PER_PAGE, error);
    pthread_mutex_unlock(&slots->lock);
    if (page) {
        pthread_mutex_lock(&page->lock);
        page->used = larger(page->used, slot % SLOTS_PER_PAGE + count);
    }
    return page;
}

void slots_unlock(struct slot_page *page)
{
    pthread_mutex_unlock(&page->lock);
}

bool slots_absorb(struct slots *slots, uint64_t slot, void *page, size_t count, struct error *error)
{
    for (size_t done = 0, step; done < count; done += step) {
        step = slots_in_page(slot + done, count - done);
        struct slot_page *shared = slots_lock(slots, slot + done, step, error);
        TRY(shared);
        bool moved = slots->statistic->move(shared->slots, (slot + done) % SLOTS_PER_PAGE, page, done, step);
        slots_unlock(shared);
        TRY(moved || fail_to_spill(error));
    }
    return true;
}

const void *slots_page(const struct slots *slots, uint64_t slot)
{
    struct slot_page *const *pages = slots->pages.data;
    uint64_t number = slot / SLOTS_PER_PAGE;
    return number < slots->page_count && pages[number] ? pages[number]->slots : NULL;
}
