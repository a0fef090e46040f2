#include "reduce/slots.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/integers.h"

#define MOST_SLAB_PAGES 256

void slots_init(struct slots *slots, const struct statistic *statistic)
{
    *slots = (struct slots){.statistic = statistic, .lock = PTHREAD_MUTEX_INITIALIZER};
    for (size_t i = 0; i < PAGE_LOCKS; i++)
        pthread_mutex_init(&slots->page_locks[i], nullptr);
}

void slots_free(struct slots *slots)
{
    struct slot_page **pages = slots->pages.data;
    for (uint64_t i = 0; i < slots->page_count; i++)
        if (pages[i] && slots->statistic->release)
            slots->statistic->release(pages[i]->slots, pages[i]->used);
    for (size_t i = 0; i < slots->slab_count; i++)
        free(((char **)slots->slabs.data)[i]);
    buffer_free(&slots->slabs);
    buffer_free(&slots->pages);
}

bool slots_check_room(const struct slots *slots, uint64_t count, struct error *error)
{
    double bytes = (double)count / SLOTS_PER_PAGE * (double)slots->statistic->page_bytes;
    if (memory_has_room(bytes))
        return true;
    return fail(error,
                "too little memory for %" PRIu64 " results (%.0f bytes); pick fewer columns, or use --by all",
                count, bytes);
}

static bool add_slab(struct slots *slots, size_t page_size, struct error *error)
{
    size_t pages = smaller(larger(8 * slots->slab_pages, 1), MOST_SLAB_PAGES);
    TRY(buffer_reserve(&slots->slabs, slots->slab_count + 1, sizeof(char *), error));
    char *slab = allocate(pages, page_size, error);
    TRY(slab);
    ((char **)slots->slabs.data)[slots->slab_count++] = slab;
    slots->slab_pages = pages;
    slots->slab_pages_used = 0;
    return true;
}

static struct slot_page *make_page(struct slots *slots, struct error *error)
{
    size_t size = round_up(sizeof(struct slot_page) + slots->statistic->page_bytes, 64);
    if (slots->slab_pages_used == slots->slab_pages && !add_slab(slots, size, error))
        return nullptr;
    char *slab = ((char **)slots->slabs.data)[slots->slab_count - 1];
    return (struct slot_page *)(slab + slots->slab_pages_used++ * size);
}

static struct slot_page *find_or_make_page(struct slots *slots, uint64_t number, struct error *error)
{
    if (!buffer_reserve(&slots->pages, number + 1, sizeof(struct slot_page *), error))
        return nullptr;
    struct slot_page **pages = slots->pages.data;
    while (slots->page_count <= number)
        pages[slots->page_count++] = nullptr;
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
        pthread_mutex_t *lock = &slots->page_locks[slot / SLOTS_PER_PAGE % PAGE_LOCKS];
        pthread_mutex_lock(lock);
        page->held = lock;
        page->used = larger(page->used, slot % SLOTS_PER_PAGE + count);
    }
    return page;
}

void slots_unlock(struct slot_page *page)
{
    pthread_mutex_unlock(page->held);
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
    return number < slots->page_count && pages[number] ? pages[number]->slots : nullptr;
}
