#include "engine/feed.h"

void feed_init(struct feed *feed, struct array *array)
{
    *feed = (struct feed){.array = array,
                          .end = UINT64_MAX,
                          .framing = PTHREAD_MUTEX_INITIALIZER,
                          .failing = PTHREAD_MUTEX_INITIALIZER,
                          .failed_at = UINT64_MAX};
}

bool feed_next(struct feed *feed, struct workspace *workspace, struct chunk *chunk)
{
    struct error error;
    pthread_mutex_lock(&feed->framing);
    *chunk = (struct chunk){.index = feed->next};
    if (chunk->index < feed->end && !feed_has_failed(feed) &&
        !feed->array->decoder->frame(feed->array, workspace, chunk, &error)) {
        feed_fail(feed, chunk->index, &error);
        chunk->size = 0;
    }
    if (chunk->size)
        feed->next++;
    else
        feed->end = feed->next;
    pthread_mutex_unlock(&feed->framing);
    return chunk->size;
}

bool feed_decode(struct feed *feed, struct workspace *workspace, const struct chunk *chunk, struct tile *tile)
{
    struct error error;
    if (feed->array->decoder->decode(feed->array, workspace, chunk, tile, &error))
        return true;
    feed_fail(feed, chunk->index, &error);
    return false;
}

void feed_fail(struct feed *feed, uint64_t chunk_index, const struct error *error)
{
    pthread_mutex_lock(&feed->failing);
    if (chunk_index < feed->failed_at) {
        feed->failed_at = chunk_index;
        feed->error = *error;
    }
    pthread_mutex_unlock(&feed->failing);
}

bool feed_has_failed(const struct feed *feed)
{
    return feed->failed_at != UINT64_MAX;
}

bool feed_finish(struct feed *feed, struct error *error)
{
    const struct array *array = feed->array;
    if (!feed_has_failed(feed))
        return array_finish(feed->array, error);
    // A changed file comes first: it explains whatever else went wrong.
    if (!array->file_source || source_check_unchanged(array->file_source, error))
        *error = feed->error;
    return fail_in(error, array->file);
}
