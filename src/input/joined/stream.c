// Joined parts that are read from front to back. A part's claims are its chunks that have yet to be decoded,
// and one more until its end is framed. Whoever drops the last claim finishes the part, which counts its
// rows.
#include "input/joined/parts.h"

static bool stream_start(struct array *array, struct error *)
{
    struct joined *joined = array->state;
    for (size_t i = 0; i < joined->files.count; i++)
        joined->parts[i].claims = 1;
    array->chunk_count = UNKNOWN_SIZE;
    return true;
}

// Wakes the workers that wait for rows which will now never be counted.
static bool stop(struct joined *joined, size_t index, struct error *error)
{
    pthread_mutex_lock(&joined->lock);
    joined->has_stopped = true;
    pthread_cond_broadcast(&joined->changed);
    pthread_mutex_unlock(&joined->lock);
    return fail_in(error, joined->files.names[index]);
}

static bool drop_claim(struct array *array, size_t index, struct error *error)
{
    struct joined *joined = array->state;
    return --joined->parts[index].claims || part_finish(array, index, error) || stop(joined, index, error);
}

static bool stream_frame(struct array *array, struct workspace *workspace, struct chunk *chunk,
                         struct error *error)
{
    struct joined *joined = array->state;
    struct hand *hand = joined_hand(joined, workspace, error);
    TRY(hand);
    for (chunk->size = 0; joined->current < joined->files.count; joined->current++, joined->next_chunk = 0) {
        struct array *part = part_start(array, joined->current, error);
        hand->chunk = (struct chunk){.index = joined->next_chunk++};
        if (!part || !part->decoder->frame(part, workspace, &hand->chunk, error))
            return stop(joined, joined->current, error);
        if (hand->chunk.size) {
            joined->parts[hand->part = joined->current].claims++;
            *chunk = (struct chunk){chunk->index, hand->chunk.size, .bytes = (const char *)hand};
            return true;
        }
        TRY(drop_claim(array, joined->current, error));
    }
    return true;
}

// Opening text costs about as much as reading it, so workers do it ahead of the one that frames. A failure is
// kept for the part's turn.
static void start_parts_ahead(struct array *array, size_t index)
{
    struct joined *joined = array->state;
    size_t reach = smaller(2 * (array->tiling.threads - 1), joined->files.most_open / 2);
    size_t end = smaller(index + 1 + reach, joined->files.count);
    for (size_t next = joined->next_to_start; next < end;)
        if (atomic_compare_exchange_weak(&joined->next_to_start, &next, next + 1) &&
            !joined->parts[next].is_pipe)
            part_start_if_waiting(array, next);
}

// Moves a tile from its part's rows to the array's. It becomes empty if an earlier part has failed.
static void place(struct array *array, size_t index, struct tile *tile)
{
    struct joined *joined = array->state;
    struct region *region = &tile->region;
    if (joined->stacks_rows && joined->stacked_columns) {
        *region =
            (struct region){false, 0, region->first_line * region->width, 1, region->lines * region->width};
        tile->stride = region->width;
        // A frame with too many rows fails when it is finished.
        region->lines = region->first_offset + region->width <= array->selection.count;
    }
    if (array->tiling.ignores_rows)
        return;
    pthread_mutex_lock(&joined->lock);
    while (joined->counted < index && !joined->has_stopped)
        pthread_cond_wait(&joined->changed, &joined->lock);
    if (joined->counted < index)
        region->lines = 0;
    else
        *(region->transposed ? &region->first_offset : &region->first_line) += joined->parts[index].first_row;
    pthread_mutex_unlock(&joined->lock);
}

// Copies a tile that may point into its part, which is about to be closed, or that has gaps between its
// lines.
static bool detach(struct tile *tile, struct hand *hand, struct error *error)
{
    struct workspace *copy = &hand->workspace;
    size_t count = tile->region.lines * tile->region.width;
    TRY(buffer_reserve(&copy->values, count, dtype_size(tile->dtype), error));
    TRY(!tile->residues || buffer_reserve(&copy->residues, count, sizeof(int16_t), error));
    copy_lines(tile, 0, copy);
    *tile = (struct tile){tile->region,
                          tile->dtype,
                          tile->region.width,
                          copy->values.data,
                          tile->residues ? copy->residues.data : nullptr,
                          nullptr};
    return true;
}

static bool decode_part(struct array *part, struct workspace *workspace, struct hand *hand, struct tile *tile,
                        struct error *error)
{
    TRY(part->decoder->decode(part, workspace, &hand->chunk, tile, error));
    struct region region = tile->region;
    if (region.transposed && part->tiling.wants_row_order) {
        region = (struct region){false, region.first_offset, region.first_line, region.width, region.lines};
        TRY(part->decoder->fetch(part, workspace, region, tile, error));
    }
    bool is_in_workspace = tile->data == workspace->values.data || tile->data == workspace->bytes.data;
    return !region.lines || (is_in_workspace && tile->stride == region.width) || detach(tile, hand, error);
}

static bool end_chunk(struct array *array, const struct hand *hand, bool succeeded, struct tile *tile,
                      struct error *error)
{
    if (!succeeded)
        return stop(array->state, hand->part, error);
    TRY(drop_claim(array, hand->part, error));
    start_parts_ahead(array, hand->part);
    if (tile)
        place(array, hand->part, tile);
    return true;
}

static struct array *part_in(const struct array *array, const struct hand *hand)
{
    const struct joined *joined = array->state;
    return &joined->parts[hand->part].open->array;
}

static bool stream_decode(struct array *array, struct workspace *workspace, const struct chunk *chunk,
                          struct tile *tile, struct error *error)
{
    struct hand *hand = (struct hand *)chunk->bytes;
    return end_chunk(array, hand, decode_part(part_in(array, hand), workspace, hand, tile, error), tile,
                     error);
}

static bool stream_decode_on_gpu(struct array *array, struct workspace *workspace, const struct chunk *chunk,
                                 struct gpu_lane *lane, struct tile *tile, bool *on_card, struct error *error)
{
    const struct hand *hand = (const struct hand *)chunk->bytes;
    struct array *part = part_in(array, hand);
    if (!part->decoder->decode_on_gpu)
        return stream_decode(array, workspace, chunk, tile, error);
    bool decoded = part->decoder->decode_on_gpu(part, workspace, &hand->chunk, lane, tile, on_card, error);
    return end_chunk(array, hand, decoded, tile, error);
}

static bool stream_skip(struct array *array, struct workspace *workspace, const struct chunk *chunk,
                        struct error *error)
{
    const struct hand *hand = (const struct hand *)chunk->bytes;
    struct array *part = part_in(array, hand);
    bool skipped = !part->decoder->skip || part->decoder->skip(part, workspace, &hand->chunk, error);
    return end_chunk(array, hand, skipped, nullptr, error);
}

#define STREAM_FUNCTIONS                                                                                     \
    .reshape = joined_reshape, .start = stream_start, .frame = stream_frame, .decode = stream_decode,        \
    .skip = stream_skip, .finish = joined_finish, .close = joined_close

const struct decoder joined_stream_decoder = {STREAM_FUNCTIONS};
const struct decoder joined_gpu_stream_decoder = {STREAM_FUNCTIONS, .decode_on_gpu = stream_decode_on_gpu};
