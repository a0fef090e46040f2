// Writes a long run of items in order, formatted side by side in a fixed amount of memory.
#pragma once

#include "output/spell.h"

struct destination {
    bool (*write)(void *context, struct span bytes, struct error *error); // called one at a time
    void *context;
};

// One worker's output. When it is full, the worker waits for its turn and empties it.
struct page {
    char *start, *next, *end;
    struct buffer scratch; // for the formatter to reserve
    struct pager *pager;
    uint64_t block;
};

typedef bool (*item_formatter)(const void *context, uint64_t first, size_t count, struct page *page,
                               struct error *error);

struct items {
    uint64_t count;
    size_t typical_size; // of one, in bytes
    item_formatter format;
    const void *context;
};

// The formatter is called even for no items. All memory is allocated before the first write, unless it needs
// more than PAGE_ROOM of scratch.
bool write_pages(const struct items *items, struct destination destination, unsigned threads,
                 struct error *error);

#define PAGE_ROOM (16 * KIB)

void page_turn(struct page *page);
void page_add(struct page *page, struct span bytes);

// Where `size` bytes, at most PAGE_ROOM, can be written; the caller then moves `next`.
static inline char *page_room(struct page *page, size_t size)
{
    if ((size_t)(page->end - page->next) < size)
        page_turn(page);
    return page->next;
}

static inline void page_add_char(struct page *page, char character)
{
    *page_room(page, 1) = character;
    page->next++;
}

static inline void page_add_text(struct page *page, const char *text)
{
    page_add(page, (struct span){text, strlen(text)});
}

static inline void page_add_integer(struct page *page, int128 integer)
{
    size_t size = spell_integer(integer, page_room(page, NUMBER_CHARS));
    page->next += size;
}

static inline void page_add_float(struct page *page, double real)
{
    size_t size = spell_float(real, page_room(page, NUMBER_CHARS));
    page->next += size;
}
