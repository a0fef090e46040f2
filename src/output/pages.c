#include "output/pages.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/parallel.h"

#define BLOCK_BYTES (256 * KIB)
// Room to spare, so that a block of long items seldom has to wait half done.
#define PAGE_BYTES (2 * BLOCK_BYTES)

// One writer keeps up with no more than this.
#define MAX_FORMATTERS 16

struct pager {
    const struct items *items;
    struct destination destination;
    size_t block_items;
    struct page pages[MAX_FORMATTERS];

    pthread_mutex_t lock;
    pthread_cond_t turn_passed[MAX_FORMATTERS]; // by block, so that only the next writer wakes
    uint64_t turn;

    // Only the worker whose turn it is touches these.
    bool failed;
    struct error *error;
};

void page_turn(struct page *page)
{
    struct pager *pager = page->pager;
    pthread_mutex_lock(&pager->lock);
    while (pager->turn != page->block)
        pthread_cond_wait(&pager->turn_passed[page->block % MAX_FORMATTERS], &pager->lock);
    pthread_mutex_unlock(&pager->lock);

    struct span bytes = {page->start, (size_t)(page->next - page->start)};
    if (bytes.size && !pager->failed)
        pager->failed = !pager->destination.write(pager->destination.context, bytes, pager->error);
    page->next = page->start;
}

void page_add(struct page *page, struct span bytes)
{
    while (bytes.size) {
        size_t size = smaller(bytes.size, PAGE_ROOM);
        char *room = page_room(page, size);
        page->next = mempcpy(room, bytes.data, size);
        bytes = (struct span){bytes.data + size, bytes.size - size};
    }
}

static bool write_block(void *context, uint64_t block, unsigned worker, struct error *error)
{
    struct pager *pager = context;
    const struct items *items = pager->items;
    uint64_t first = block * pager->block_items;
    // A copy, since the pages share cache lines.
    struct page page = pager->pages[worker];
    page.block = block;
    bool formatted =
        items->format(items->context, first, smaller(pager->block_items, items->count - first), &page, error);
    if (!formatted)
        page.next = page.start;
    page_turn(&page);
    pager->pages[worker] = page;
    if (!formatted && !pager->failed) {
        pager->failed = true;
        *pager->error = *error;
    }
    bool goes_on = !pager->failed;

    pthread_mutex_lock(&pager->lock);
    pthread_cond_broadcast(&pager->turn_passed[++pager->turn % MAX_FORMATTERS]);
    pthread_mutex_unlock(&pager->lock);
    return goes_on;
}

static bool open_page(struct pager *pager, struct page *page, struct error *error)
{
    struct buffer bytes = {};
    TRY(buffer_reserve(&bytes, PAGE_BYTES, 1, error));
    *page = (struct page){bytes.data, bytes.data, (char *)bytes.data + PAGE_BYTES, .pager = pager};
    return buffer_reserve(&page->scratch, PAGE_ROOM, 1, error);
}

// Most results are short, and need no allocation that could fail between two of their parts.
static bool write_one_block(struct pager *pager, struct error *error)
{
    char bytes[2 * PAGE_ROOM];
    pager->pages[0] = (struct page){bytes, bytes, bytes + sizeof bytes, .pager = pager};
    bool written = write_block(pager, 0, 0, error);
    buffer_free(&pager->pages[0].scratch);
    return written;
}

bool write_pages(const struct items *items, struct destination destination, unsigned threads,
                 struct error *error)
{
    struct pager pager = {
        .items = items,
        .destination = destination,
        .block_items = larger(BLOCK_BYTES / items->typical_size, 1),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .turn_passed = {[0 ... MAX_FORMATTERS - 1] = PTHREAD_COND_INITIALIZER},
        .error = error,
    };
    struct error unused; // the pager keeps the first
    uint64_t blocks = divide_up(items->count, pager.block_items);
    if (blocks <= 1)
        return write_one_block(&pager, &unused);
    unsigned workers = (unsigned)smaller(smaller(larger(threads, 1), blocks), MAX_FORMATTERS);
    bool written = true;
    for (unsigned i = 0; written && i < workers; i++)
        written = open_page(&pager, &pager.pages[i], error);
    written = written && parallel_for(workers, blocks, write_block, &pager, &unused);
    for (unsigned i = 0; i < workers; i++) {
        free(pager.pages[i].start);
        buffer_free(&pager.pages[i].scratch);
    }
    return written;
}
