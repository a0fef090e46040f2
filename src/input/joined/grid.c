// Joined parts that can all seek. A part's claims are its elements that have yet to be read.
#include "input/joined/parts.h"

// Work down the columns costs something for each column of each tile, so a tile of a stack has this many
// frames.
#define TALL 32
// A tile that is gathered should stay in the cache until it is reduced.
#define GATHERED_CHUNK (512 * KIB)

static void plan_tiles(const struct array *array, struct joined *joined)
{
    const struct tiling *tiling = &array->tiling;
    uint64_t rows = shape_rows(&array->schema.shape);
    uint64_t width = larger(array->selection.count, 1);
    size_t tall = smaller(larger(rows, 1), smaller(TALL, divide_up(joined->files.most_open, 2)));
    size_t least_lines = tiling->wants_row_order ? 1 : tall;
    bool has_large_parts = array->input_bytes / joined->files.count >= 4 * tiling->chunk_bytes &&
                           rows / joined->files.count >= 4 * TALL && !array->selection.positions;
    size_t bytes = has_large_parts || tiling->for_gpu ? tiling->chunk_bytes
                                                      : smaller(tiling->chunk_bytes, GATHERED_CHUNK);
    size_t elements = larger(bytes / dtype_size(array->schema.dtype), 1);

    uint64_t across = tiling->wants_whole_rows ? 1 : divide_up(width, larger(elements / least_lines, 1));
    joined->tile_width =
        across > 1 ? larger(smaller(round_up(divide_up(width, across), 64), width), 1) : width;
    joined->tile_lines = across > 1 ? least_lines : larger(elements / width, 1);
    joined->gathers_tiles = rows / joined->files.count < joined->tile_lines;
    // A band of whole rows keeps open the parts at its edges and one between; any other, all of them.
    joined->open_bands = across > 1 ? 2 : larger(joined->files.most_open / 3, 1);
    if (across > 1 && across < tiling->threads)
        joined->open_bands = larger(smaller(joined->files.most_open, 4 * TALL) / least_lines, 2);
}

static bool grid_start(struct array *array, struct error *)
{
    struct joined *joined = array->state;
    plan_tiles(array, joined);
    for (struct part *part = joined->parts; part < joined->parts + joined->files.count; part++)
        part->claims = (part[1].first_row - part->first_row) * array->selection.count;
    array->chunk_count = divide_up(shape_rows(&array->schema.shape), joined->tile_lines) *
                         divide_up(array->selection.count, joined->tile_width);
    return true;
}

// A part's faults wait for joined_finish(), which reports the first part's whichever was found first.
static void release(struct array *array, size_t index, uint64_t claims)
{
    struct joined *joined = array->state;
    struct error kept;
    if (claims && atomic_fetch_sub(&joined->parts[index].claims, claims) == claims)
        part_finish(array, index, &kept);
}

static bool is_far_ahead(const struct joined *joined, const struct region *region)
{
    for (const struct hand *hand = joined->hands; hand; hand = hand->next)
        if (hand->is_decoding &&
            (region->first_line - hand->chunk.region.first_line) / joined->tile_lines >= joined->open_bands)
            return true;
    return false;
}

static bool grid_frame(struct array *array, struct workspace *workspace, struct chunk *chunk,
                       struct error *error)
{
    struct joined *joined = array->state;
    struct hand *hand = joined_hand(joined, workspace, error);
    TRY(hand);
    release(array, hand->part, hand->claims);
    hand->claims = chunk->size = 0;
    if (chunk->index >= array->chunk_count)
        return true;

    uint64_t across = divide_up(array->selection.count, joined->tile_width);
    uint64_t line = chunk->index / across * joined->tile_lines;
    uint64_t offset = chunk->index % across * joined->tile_width;
    chunk->region = (struct region){false, line, offset,
                                    smaller(joined->tile_lines, shape_rows(&array->schema.shape) - line),
                                    smaller(joined->tile_width, array->selection.count - offset)};
    chunk->size = chunk->region.lines * chunk->region.width * dtype_size(array->schema.dtype);
    chunk->bytes = (const char *)hand;

    pthread_mutex_lock(&joined->lock);
    while (is_far_ahead(joined, &chunk->region))
        pthread_cond_wait(&joined->changed, &joined->lock);
    hand->chunk = *chunk;
    hand->is_decoding = true;
    pthread_mutex_unlock(&joined->lock);
    return true;
}

static size_t part_of_row(const struct joined *joined, uint64_t row)
{
    size_t low = 0, high = joined->files.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(joined->parts[middle].first_row <= row ? &low : &high) = middle;
    }
    return low;
}

// The part's share of `region`, which may be empty.
static bool fetch(struct array *array, size_t index, struct region region, struct workspace *workspace,
                  struct tile *tile, struct error *error)
{
    const struct joined *joined = array->state;
    const struct part *part = &joined->parts[index];
    uint64_t first = larger(region.first_line, part->first_row);
    region.lines = smaller(region.first_line + region.lines, part[1].first_row) - first;
    region.first_line = first - part->first_row;
    tile->region = region;
    if (!region.lines)
        return true;
    struct array *source = part_start(array, index, error);
    TRY(source &&
        (source->decoder->fetch(source, workspace, region, tile, error) || fail_in(error, source->file)));
    tile->region.first_line = first;
    return true;
}

// Parts of unlike types meet as doubles.
static bool add_piece(struct tile *piece, struct tile *tile, struct workspace *workspace, struct error *error)
{
    size_t count = tile->region.lines * tile->stride;
    size_t line = piece->region.first_line - tile->region.first_line;
    if (!tile->data) {
        tile->dtype = piece->dtype;
        TRY(buffer_reserve(&workspace->values, count, dtype_size(tile->dtype), error));
        tile->data = workspace->values.data;
    }
    if (piece->dtype != tile->dtype && tile->dtype != DTYPE_F64) {
        struct buffer narrow = workspace->values;
        workspace->values = workspace->bytes;
        workspace->bytes = narrow;
        TRY(tile_widen(tile, &workspace->values, &workspace->residues, error));
    }
    if (piece->dtype != tile->dtype)
        TRY(tile_widen(piece, &workspace->bytes, &workspace->scratch, error));
    if (piece->residues && !tile->residues) {
        TRY(buffer_reserve(&workspace->residues, count, sizeof(int16_t), error));
        tile->residues = memset(workspace->residues.data, 0, count * sizeof(int16_t));
    }
    // What was widened before it was filled may have left residues here.
    if (tile->residues)
        memset((int16_t *)workspace->residues.data + line * tile->stride, 0,
               piece->region.lines * tile->stride * sizeof(int16_t));
    copy_lines(piece, line, workspace);
    return true;
}

static bool read_region(struct array *array, struct hand *hand, struct workspace *workspace,
                        struct tile *tile, struct error *error)
{
    const struct joined *joined = array->state;
    struct region region = hand->chunk.region;
    size_t first = part_of_row(joined, region.first_line);
    size_t count = part_of_row(joined, region.first_line + region.lines - 1) - first + 1;
    if (count == 1) {
        TRY(fetch(array, first, region, workspace, tile, error));
        hand->part = first;
        hand->claims = region.lines * region.width;
        return true;
    }
    *tile = (struct tile){.region = region, .stride = region.width};
    // Tiles of one band start at different parts, so that their workers open those side by side.
    size_t start = region.first_offset / joined->tile_width * 5;
    for (size_t i = 0; i < count; i++) {
        size_t index = first + (start + i) % count;
        struct tile piece;
        TRY(fetch(array, index, region, &hand->workspace, &piece, error));
        TRY(!piece.region.lines || add_piece(&piece, tile, workspace, error));
        release(array, index, piece.region.lines * region.width);
    }
    return true;
}

static bool grid_skip(struct array *array, struct workspace *, const struct chunk *chunk, struct error *)
{
    struct joined *joined = array->state;
    pthread_mutex_lock(&joined->lock);
    ((struct hand *)chunk->bytes)->is_decoding = false;
    pthread_cond_broadcast(&joined->changed);
    pthread_mutex_unlock(&joined->lock);
    return true;
}

static bool grid_decode(struct array *array, struct workspace *workspace, const struct chunk *chunk,
                        struct tile *tile, struct error *error)
{
    bool read = read_region(array, (struct hand *)chunk->bytes, workspace, tile, error);
    return grid_skip(array, workspace, chunk, error) && read;
}

const struct decoder joined_grid_decoder = {
    .reshape = joined_reshape,
    .start = grid_start,
    .frame = grid_frame,
    .decode = grid_decode,
    .skip = grid_skip,
    .finish = joined_finish,
    .close = joined_close,
};
