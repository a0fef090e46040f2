#include "input/dense.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "cpu/convert.h"
#include "input/dense_window.h"

// Work down the columns costs something for each column of each tile, so a tile of a wide array has this many
// lines.
#define TALL 64
// A stream's longer line is cut, or else spooled.
#define LONGEST_STREAMED_LINE (4 * MIB)
// A tile that is copied should stay in the cache until it is reduced.
#define COPIED_CHUNK (256 * KIB)
// Smaller blocks are quicker copied together.
#define SMALLEST_BLOCK (32 * KIB)

struct dense {
    struct dense_storage storage;
    struct record_field *fields;
    uint64_t start;    // the source's position at the first element
    size_t item_bytes; // of an element of layout.shape

    // Tiles form a grid over the lines.
    uint64_t lines, width;
    size_t tile_lines, tile_width;
    uint64_t line_bytes; // as stored, whatever is selected
    bool ended;

    _Atomic uint64_t first_nan; // row-major, among the selected columns
};

static uint64_t declared_bytes(const struct dense *dense)
{
    uint64_t count;
    bool is_known = shape_unknown_axis(&dense->storage.layout.shape) < 0;
    return is_known && shape_count(&dense->storage.layout.shape, &count) ? count * dense->item_bytes
                                                                         : UNKNOWN_SIZE;
}

static bool fit_view(const struct dense *dense, struct shape *view, struct error *error)
{
    const struct dense_layout *layout = &dense->storage.layout;
    uint64_t count = declared_bytes(dense) / dense->item_bytes;
    count *= layout->fields ? layout->field_count : layout->is_complex ? 2 : 1;
    return shape_fit(view, count) ||
           fail(error, "%" PRIu64 " elements do not fit the shape %s; check --shape", count,
                shape_spell(view).text);
}

// Holds the number of bytes that there are against the shape, and settles an unknown axis.
static bool settle_size(struct array *array, uint64_t size, struct error *error)
{
    struct dense *dense = array->state;
    struct dense_layout *layout = &dense->storage.layout;
    const char *type = layout->fields ? "records" : dtype_name(layout->dtype);
    uint64_t declared = declared_bytes(dense);
    if (declared == UNKNOWN_SIZE) {
        if (size % dense->item_bytes || !shape_fit(&layout->shape, size / dense->item_bytes))
            return fail(error,
                        "%" PRIu64
                        " bytes do not divide into %s of shape %s; check --dtype, --shape and --offset",
                        size, type, shape_spell(&layout->shape).text);
        return fit_view(dense, &array->schema.shape, error);
    }
    if (size == declared || (size > declared && layout->allows_trailer))
        return true;
    return fail(error, "%s: %s of shape %s takes %" PRIu64 " bytes, but there are %" PRIu64 "; check %s",
                size < declared ? "truncated" : "bytes are left over", type, shape_spell(&layout->shape).text,
                declared, size,
                strcmp(array->format, "raw") ? "how the file was written or copied"
                                             : "--dtype, --shape and --offset");
}

static bool spool(struct array *array, struct error *error)
{
    return source_spool(array->source, error) && settle_size(array, source_remaining(array->source), error);
}

static bool dense_reshape(struct array *array, const struct shape *shape, struct error *error)
{
    const struct dense *dense = array->state;
    struct shape view = *shape;
    if (declared_bytes(dense) == UNKNOWN_SIZE && shape_unknown_axis(&view) != 0)
        TRY(spool(array, error));
    if (declared_bytes(dense) != UNKNOWN_SIZE)
        TRY(fit_view(dense, &view, error));
    array->schema.shape = view;
    return true;
}

static bool can_stream(const struct array *array, const struct dense *dense)
{
    const struct dense_layout *layout = &dense->storage.layout;
    if (dense->storage.arrangement == ARRANGED_BY_ROWS)
        return dense->line_bytes <= LONGEST_STREAMED_LINE || source_can_read_at(array->source) ||
               !(array->selection.positions || layout->fields);
    return dense->storage.arrangement == ARRANGED_BY_COLUMNS && layout->shape.rank == 2 &&
           !array->selection.positions && !array->tiling.wants_row_order && !array->tiling.wants_whole_rows;
}

static void plan_tiles(const struct array *array, struct dense *dense)
{
    const struct dense_storage *storage = &dense->storage;
    bool takes_whole_lines = !array->transposed && (array->selection.positions || storage->layout.fields);
    size_t chunk_bytes = array->tiling.chunk_bytes;
    const char *mapped = source_mapped(array->source);
    bool is_misaligned = (uintptr_t)mapped % dtype_size(storage->layout.dtype);
    bool is_copied = is_misaligned || storage->widens || storage->has_markers || storage->layout.big_endian ||
                     (takes_whole_lines && !dense_selects_whole_rows(storage, &array->selection)) ||
                     storage->arrangement == ARRANGED_OTHERWISE;
    bool fits_cache = is_copied && !array->tiling.for_gpu;
    // A worker keeps its own sums while its tiles span the same columns, and else waits to merge them.
    bool wants_width =
        fits_cache && array->tiling.goes_down_columns && !array->transposed && dense->width >= KIB / 2;
    if (fits_cache)
        chunk_bytes = smaller(chunk_bytes, wants_width ? 4 * COPIED_CHUNK : COPIED_CHUNK);
    size_t elements = larger(chunk_bytes / dtype_size(storage->tile_dtype), 1);

    // A small tile that is tall has short lines, which slow down work along them.
    bool goes_along =
        !array->transposed && !array->tiling.goes_down_columns && !array->tiling.wants_row_order;
    bool is_tall =
        (mapped && !(is_copied && goes_along)) || (array->seekable && array->tiling.goes_down_columns);
    size_t least_lines = is_tall ? smaller(dense->lines, wants_width ? TALL / 2 : TALL) : 1;
    uint64_t across = divide_up(dense->width, larger(elements / larger(least_lines, 1), 1));
    bool is_cut = across > 1 && (array->seekable || !takes_whole_lines) &&
                  (array->transposed || !array->tiling.wants_whole_rows);
    // Even pieces, of whole cache lines where they are long enough for that to matter.
    dense->tile_width = is_cut ? divide_up(dense->width, across) : larger(dense->width, 1);
    if (is_cut && dense->tile_width > KIB)
        dense->tile_width = round_up(dense->tile_width, 64);
    dense->tile_lines = larger(is_cut ? least_lines : elements / dense->tile_width, 1);
    if (array->transposed && array->tiling.wants_whole_rows)
        dense->tile_lines = larger(dense->lines, 1);
    if (takes_whole_lines && !is_cut)
        dense->tile_lines = larger(smaller(dense->tile_lines, chunk_bytes / larger(dense->line_bytes, 1)), 1);
}

// A tile that lies within a block is not copied.
static bool plan_tiles_by_block(const struct array *array, struct dense *dense)
{
    struct dense_blocks blocks = dense_fit_blocks(&dense->storage);
    TRY(blocks.starts && dense->width && !dense->storage.widens && !array->tiling.for_gpu);
    bool has_whole_rows = blocks.width >= blocks.whole_width;
    size_t width = blocks.width / dtype_size(dense->storage.layout.dtype);
    size_t lines = smaller(blocks.rows, array->tiling.chunk_bytes / blocks.width);
    const struct tiling *tiling = &array->tiling;
    // Work along the rows costs something for each, unless two tiles are compared as one run.
    size_t least_width = tiling->goes_down_columns || tiling->wants_row_order ? TALL : KIB;
    TRY(has_whole_rows || (width >= least_width && !tiling->wants_whole_rows));
    TRY(lines * blocks.width >= SMALLEST_BLOCK && (lines >= TALL || !tiling->goes_down_columns));
    dense->tile_lines = lines;
    dense->tile_width = smaller(width, dense->width);
    return true;
}

static bool dense_start(struct array *array, struct error *error)
{
    struct dense *dense = array->state;
    struct dense_storage *storage = &dense->storage;
    TRY(dense_storage_prepare(storage, array, error));
    array->transposed = storage->arrangement == ARRANGED_BY_COLUMNS;
    dense->line_bytes = storage->row_bytes * (array->transposed ? shape_rows(&array->schema.shape) : 1);
    bool reads_regions = dense_can_read_regions(storage, array);
    if (!source_mapped(array->source) && !reads_regions &&
        (array->tiling.wants_seeking || !can_stream(array, dense)))
        TRY(spool(array, error));
    array->seekable = reads_regions || source_mapped(array->source);

    uint64_t rows = shape_rows(&array->schema.shape);
    dense->lines = array->transposed ? array->selection.count : rows;
    dense->width = array->transposed ? rows : array->selection.count;
    if (!dense->width)
        dense->lines = 0;
    if (!reads_regions || !plan_tiles_by_block(array, dense))
        plan_tiles(array, dense);
    array->chunk_count = UNKNOWN_SIZE;
    if (dense->lines != UNKNOWN_SIZE)
        array->chunk_count =
            divide_up(dense->lines, dense->tile_lines) * divide_up(dense->width, dense->tile_width);
    return true;
}

static struct region find_region(const struct array *array, const struct dense *dense, uint64_t index)
{
    uint64_t across = divide_up(dense->width, dense->tile_width);
    uint64_t down = divide_up(dense->lines, dense->tile_lines);
    bool in_strips = array->tiling.for_gpu && array->seekable;
    uint64_t line = (in_strips ? index % down : index / across) * dense->tile_lines;
    uint64_t offset = (in_strips ? index / down : index % across) * dense->tile_width;
    return (struct region){array->transposed, line, offset, smaller(dense->tile_lines, dense->lines - line),
                           smaller(dense->tile_width, dense->width - offset)};
}

static uint64_t stored_offset(const struct dense *dense, uint64_t line, uint64_t offset)
{
    return line * dense->line_bytes + offset * dtype_size(dense->storage.layout.dtype);
}

static uint64_t stored_size(const struct dense *dense, const struct region *region)
{
    if (region->width == dense->width && dense->storage.arrangement != ARRANGED_OTHERWISE)
        return region->lines * dense->line_bytes;
    return region->lines * region->width * dtype_size(dense->storage.layout.dtype);
}

static bool dense_frame(struct array *array, struct workspace *workspace, struct chunk *chunk,
                        struct error *error)
{
    struct dense *dense = array->state;
    chunk->size = 0;
    if (dense->ended || chunk->index >= array->chunk_count)
        return true;
    chunk->region = find_region(array, dense, chunk->index);
    chunk->size = stored_size(dense, &chunk->region);
    if (array->seekable)
        return true;

    uint64_t skipped;
    if (source_can_read_at(array->source)) // left to dense_decode()
        return source_skip(array->source, chunk->size, &skipped, error);
    struct span taken;
    TRY(source_take(array->source, chunk->size, &workspace->bytes, &taken, error));
    chunk->bytes = taken.data;
    if (taken.size == chunk->size)
        return true;
    dense->ended = true;
    TRY(settle_size(array, source_position(array->source) - dense->start, error));
    chunk->size = taken.size;
    chunk->region.lines = taken.size / dense->line_bytes;
    return true;
}

static void note_first_nan(struct dense *dense, const struct tile *tile, uint64_t columns)
{
    const struct region *region = &tile->region;
    for (size_t line = 0; line < region->lines && dtype_is_float(tile->dtype); line++) {
        size_t offset = convert_kernels(tile->dtype)->find_nan(tile_line(tile, line), region->width);
        while (tile->spellings && offset < region->width &&
               (tile->spellings[line * tile->stride + offset].data ||
                !isnan(tile_number(tile, line, offset).value)))
            offset++;
        if (offset == region->width)
            continue;
        uint64_t found = region_row(region, line, offset) * columns + region_column(region, line, offset);
        for (uint64_t first = dense->first_nan; found < first;)
            atomic_compare_exchange_weak(&dense->first_nan, &first, found);
    }
}

static bool make_tile(struct array *array, struct dense_window window, struct region region,
                      struct workspace *workspace, struct tile *tile, struct error *error)
{
    struct dense *dense = array->state;
    TRY(dense_make_tile(&dense->storage, array, window, region, workspace, tile, error));
    if (array->options->forbid_nan)
        note_first_nan(dense, tile, array->selection.count);
    return true;
}

static bool dense_fetch(struct array *array, struct workspace *workspace, struct region region,
                        struct tile *tile, struct error *error)
{
    const struct dense *dense = array->state;
    struct dense_window window;
    TRY(dense_find_window(&dense->storage, array, dense->start, region, &workspace->bytes, &window, error));
    return make_tile(array, window, region, workspace, tile, error);
}

static bool dense_decode(struct array *array, struct workspace *workspace, const struct chunk *chunk,
                         struct tile *tile, struct error *error)
{
    const struct region *region = &chunk->region;
    if (array->seekable)
        return dense_fetch(array, workspace, *region, tile, error);
    const struct dense *dense = array->state;
    struct dense_window window = {chunk->bytes,
                                  stored_offset(dense, region->first_line, region->first_offset),
                                  dense->storage.row_bytes};
    if (source_can_read_at(array->source)) {
        TRY(buffer_reserve(&workspace->bytes, chunk->size, 1, error));
        window.bytes = workspace->bytes.data;
        TRY(source_read_at(array->source, dense->start + window.origin, workspace->bytes.data, chunk->size,
                           error));
    }
    return make_tile(array, window, *region, workspace, tile, error);
}

static bool dense_finish(struct array *array, struct error *error)
{
    struct dense *dense = array->state;
    uint64_t skipped;
    if (!array->seekable && !dense->ended) {
        TRY(source_skip(array->source, UNKNOWN_SIZE, &skipped, error));
        TRY(settle_size(array, source_position(array->source) - dense->start, error));
    }
    if (dense->first_nan == UINT64_MAX)
        return true;
    const struct selection *selection = &array->selection;
    struct shape index = {.rank = array->schema.shape.rank};
    shape_index(&array->schema.shape, dense->first_nan / selection->count,
                selection_position(selection, dense->first_nan % selection->count), index.sizes);
    return fail(error, "the value at index %s is NaN or missing; fix it, or leave out --forbid-nan",
                shape_spell(&index).text);
}

static void dense_close(void *state)
{
    struct dense *dense = state;
    missing_list_free(&dense->storage.missing);
    free(dense->fields);
    free(dense);
}

static const struct decoder dense_decoder = {
    .reshape = dense_reshape,
    .start = dense_start,
    .frame = dense_frame,
    .decode = dense_decode,
    .fetch = dense_fetch,
    .finish = dense_finish,
    .close = dense_close,
};

static bool describe_records(struct schema *schema, struct dense *dense, uint64_t count, struct error *error)
{
    struct dense_layout *layout = &dense->storage.layout;
    TRY(dense->fields = allocate(layout->field_count, sizeof *dense->fields, error));
    layout->fields = memcpy(dense->fields, layout->fields, layout->field_count * sizeof *dense->fields);
    layout->dtype = schema->dtype = DTYPE_F64;
    schema->shape = (struct shape){2, {count, layout->field_count}};
    TRY(schema->columns = allocate(layout->field_count, sizeof *schema->columns, error));
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct record_field *field = &layout->fields[i];
        schema->columns[i] =
            (struct column){nullptr, field->is_text ? DTYPE_F64 : field->dtype, field->is_text, 0};
        if (field->name.data)
            TRY(schema->columns[i].name = copy_text(field->name.data, field->name.size, error));
    }
    return true;
}

static bool describe(struct schema *schema, struct dense *dense, struct error *error)
{
    const struct dense_layout *layout = &dense->storage.layout;
    struct shape known = layout->shape;
    int unknown = shape_unknown_axis(&known);
    if (unknown >= 0)
        known.sizes[unknown] = 1;
    uint64_t count;
    uint64_t bytes;
    if (!shape_count(&known, &count) || ckd_mul(&bytes, count, dense->item_bytes) || bytes > INT64_MAX ||
        shape_columns(&known) > INT64_MAX / 2)
        return fail(error, "the shape %s is larger than any file; check the header or --shape",
                    shape_spell(&layout->shape).text);
    if (layout->fields)
        return describe_records(schema, dense, unknown >= 0 ? UNKNOWN_SIZE : count, error);

    *schema = (struct schema){layout->is_scaled ? DTYPE_F64 : layout->dtype, layout->is_complex,
                              layout->shape, nullptr};
    if (layout->is_complex && layout->shape.rank == MAX_AXES)
        return fail(error, "a complex array may have at most %d axes; reshape it", MAX_AXES - 1);
    if (layout->is_complex)
        schema->shape.sizes[schema->shape.rank++] = 2;
    return true;
}

bool dense_open(struct array *array, const struct dense_layout *layout, struct error *error)
{
    struct dense *dense = allocate(1, sizeof *dense, error);
    TRY(dense);
    array->decoder = &dense_decoder;
    array->state = dense;
    dense->storage.layout = *layout;
    dense->start = source_position(array->source);
    dense->item_bytes =
        layout->fields ? layout->record_size : dtype_size(layout->dtype) * (layout->is_complex ? 2 : 1);
    dense->first_nan = UINT64_MAX;
    TRY(describe(&array->schema, dense, error));

    int unknown = shape_unknown_axis(&layout->shape);
    bool is_cut_across = unknown > 0 || (unknown == 0 && layout->fortran_order && layout->shape.rank > 1);
    if (is_cut_across)
        TRY(source_spool(array->source, error));
    if (source_remaining(array->source) != UNKNOWN_SIZE)
        TRY(settle_size(array, source_remaining(array->source), error));
    array->input_bytes = declared_bytes(dense);
    if (!array->details[0])
        snprintf(array->details, sizeof array->details, "%s order, %s-endian",
                 layout->fortran_order ? "Fortran" : "C", layout->big_endian ? "big" : "little");
    return true;
}
