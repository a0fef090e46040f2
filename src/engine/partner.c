#include "engine/partner.h"

#include <stdlib.h>

#include "base/parallel.h"

struct held_tile {
    struct workspace workspace;
    struct tile tile;
    bool is_decoding;
    uint64_t unpaired; // elements; the place is free at 0
};

bool partner_init(struct partner *partner, struct array *array, unsigned workers, struct error *error)
{
    *partner = (struct partner){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    feed_init(&partner->feed, array);
    TRY(partner->held = allocate(workers + 1, sizeof *partner->held, error));
    partner->capacity = workers + 1;
    return true;
}

void partner_free(struct partner *partner)
{
    for (size_t i = 0; i < partner->capacity; i++)
        workspace_free(&partner->held[i].workspace);
    free(partner->held);
}

static struct region overlap(const struct region *a, const struct region *b)
{
    uint64_t line = larger(a->first_line, b->first_line);
    uint64_t offset = larger(a->first_offset, b->first_offset);
    uint64_t end_line = smaller(a->first_line + a->lines, b->first_line + b->lines);
    uint64_t end_offset = smaller(a->first_offset + a->width, b->first_offset + b->width);
    return (struct region){a->transposed, line, offset, end_line - smaller(line, end_line),
                           end_offset - smaller(offset, end_offset)};
}

static bool pair_by_fetching(struct array *array, const struct tile *lead, struct workspace *workspace,
                             pair_consumer consume, void *context, struct error *error)
{
    uint64_t rows = shape_rows(&array->schema.shape);
    uint64_t columns = array->selection.count;
    bool transposed = lead->region.transposed;
    struct region whole = {transposed, 0, 0, transposed ? columns : rows, transposed ? rows : columns};
    struct region shared = overlap(&lead->region, &whole);
    if (!shared.lines || !shared.width)
        return true;
    struct tile fetched;
    if (!array->decoder->fetch(array, workspace, shared, &fetched, error))
        return fail_in(error, array->file);
    struct tile cropped = tile_crop(lead, shared);
    return consume(context, &cropped, &fetched, error);
}

// Called and returns with the lock held.
static void decode_into(struct partner *partner, struct held_tile *held)
{
    held->is_decoding = true;
    partner->decoding++;
    pthread_mutex_unlock(&partner->lock);
    struct chunk chunk;
    bool decoded = feed_next(&partner->feed, &held->workspace, &chunk) &&
                   feed_decode(&partner->feed, &held->workspace, &chunk, &held->tile);
    pthread_mutex_lock(&partner->lock);
    held->is_decoding = false;
    held->unpaired = decoded ? held->tile.region.lines * held->tile.region.width : 0;
    partner->decoding--;
    partner->exhausted |= !decoded;
    pthread_cond_broadcast(&partner->changed);
}

// The tile that has this element, or nullptr if there never will be one. Waiting cannot deadlock: when every
// place is taken, the earliest held tile belongs to a lead tile that some worker already has.
static struct held_tile *await_tile(struct partner *partner, const struct region *element)
{
    while (!partner->abandoned && !feed_has_failed(&partner->feed)) {
        struct held_tile *vacant = nullptr;
        for (struct held_tile *held = partner->held; held < partner->held + partner->capacity; held++) {
            if (held->is_decoding)
                continue;
            struct region shared = overlap(&held->tile.region, element);
            if (held->unpaired && shared.lines && shared.width)
                return held;
            if (!held->unpaired && !vacant)
                vacant = held;
        }
        if (partner->exhausted && !partner->decoding)
            break;
        if (vacant && !partner->exhausted)
            decode_into(partner, vacant);
        else
            pthread_cond_wait(&partner->changed, &partner->lock);
    }
    return nullptr;
}

static bool pair_in_order(struct partner *partner, const struct tile *lead, pair_consumer consume,
                          void *context, struct error *error)
{
    const struct region *region = &lead->region;
    struct region next = {false, region->first_line, region->first_offset, 1, 1};
    bool succeeded = true;
    pthread_mutex_lock(&partner->lock);
    while (succeeded && next.first_line < region->first_line + region->lines) {
        struct held_tile *held = await_tile(partner, &next);
        if (!held)
            break;
        pthread_mutex_unlock(&partner->lock);
        struct region shared = overlap(region, &held->tile.region);
        struct tile tiles[] = {tile_crop(lead, shared), tile_crop(&held->tile, shared)};
        succeeded = consume(context, &tiles[0], &tiles[1], error);
        next.first_offset += shared.width;
        if (next.first_offset == region->first_offset + region->width) {
            next.first_line += shared.lines;
            next.first_offset = region->first_offset;
        }
        pthread_mutex_lock(&partner->lock);
        held->unpaired -= shared.lines * shared.width;
        if (!held->unpaired)
            pthread_cond_broadcast(&partner->changed);
    }
    pthread_mutex_unlock(&partner->lock);
    return succeeded;
}

bool partner_pair(struct partner *partner, const struct tile *lead, struct workspace *workspace,
                  pair_consumer consume, void *context, struct error *error)
{
    if (partner->feed.array->seekable)
        return pair_by_fetching(partner->feed.array, lead, workspace, consume, context, error);
    return pair_in_order(partner, lead, consume, context, error);
}

void partner_abandon(struct partner *partner)
{
    pthread_mutex_lock(&partner->lock);
    partner->abandoned = true;
    pthread_cond_broadcast(&partner->changed);
    pthread_mutex_unlock(&partner->lock);
}

static void drain(void *context, unsigned worker)
{
    struct partner *partner = context;
    struct workspace *workspace = &partner->held[worker].workspace;
    struct chunk chunk;
    struct tile tile;
    while (feed_next(&partner->feed, workspace, &chunk))
        feed_decode(&partner->feed, workspace, &chunk, &tile);
}

void partner_drain(struct partner *partner, unsigned workers)
{
    if (!partner->feed.array->seekable && !partner->exhausted)
        parallel_run(workers, drain, partner);
}
