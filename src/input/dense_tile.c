#include "input/dense_tile.h"

#include <unistr.h>

#include "cpu/convert.h"
#include "cpu/prefetch.h"
#include "input/dense_values.h"

// Kernels are quick on narrow tiles only if these are contiguous.
#define NARROW 64

// Selected columns of one type, evenly spaced in storage.
struct run {
    size_t count;
    size_t offset, step; // in bytes, within row 0
    enum dtype dtype;
    bool big_endian;
    const struct record_field *text;
};

static enum arrangement find_arrangement(const struct dense_layout *layout, const struct shape *view)
{
    int long_axes = 0;
    for (int axis = 0; axis < layout->shape.rank; axis++)
        long_axes += layout->shape.sizes[axis] != 1;
    if (!layout->fortran_order || long_axes <= 1)
        return ARRANGED_BY_ROWS;
    bool keeps_rows = shape_rows(view) == layout->shape.sizes[0];
    return keeps_rows && !layout->is_complex && !layout->fields ? ARRANGED_BY_COLUMNS : ARRANGED_OTHERWISE;
}

// Where the element with this row-major number stands in a Fortran-order array.
static uint64_t fortran_place(const struct shape *shape, uint64_t number)
{
    uint64_t place = 0;
    for (int axis = shape->rank - 1; axis > 0; axis--) {
        place = place * shape->sizes[axis] + number % shape->sizes[axis];
        number /= shape->sizes[axis];
    }
    return place * shape->sizes[0] + number;
}

bool dense_storage_prepare(struct dense_storage *storage, const struct array *array, struct error *error)
{
    const struct dense_layout *layout = &storage->layout;
    const struct selection *selection = &array->selection;
    TRY(missing_list_parse(&storage->missing, array->options->missing_values, error));
    storage->arrangement = find_arrangement(layout, &array->schema.shape);
    storage->has_markers = storage->missing.number_count || layout->fill_count;
    storage->widens =
        layout->is_scaled || (storage->has_markers && (layout->fields || !dtype_is_float(layout->dtype)));
    storage->tile_dtype = layout->dtype;
    storage->row_bytes = dtype_size(layout->dtype);
    if (storage->arrangement == ARRANGED_BY_ROWS)
        storage->row_bytes *= shape_columns(&array->schema.shape);

    for (uint64_t i = 0; layout->fields && i < selection->count; i++) {
        const struct record_field *field = &layout->fields[selection_position(selection, i)];
        storage->widens |= field->is_text || (i && field->dtype != storage->tile_dtype);
        storage->tile_dtype = field->dtype;
    }
    if (layout->fields)
        storage->row_bytes = layout->record_size;
    if (storage->widens)
        storage->tile_dtype = DTYPE_F64;
    return true;
}

static struct run locate(const struct dense_storage *storage, uint64_t position)
{
    const struct dense_layout *layout = &storage->layout;
    if (layout->fields) {
        const struct record_field *field = &layout->fields[position];
        return (struct run){1,
                            field->offset,
                            dtype_size(field->dtype),
                            field->dtype,
                            field->big_endian,
                            field->is_text ? field : nullptr};
    }
    size_t size = dtype_size(layout->dtype);
    struct run run = {1, position * size, size, layout->dtype, layout->big_endian, nullptr};
    if (storage->arrangement == ARRANGED_BY_COLUMNS) {
        run.offset = fortran_place(&layout->shape, position) * size;
        run.step = layout->shape.sizes[0] * size;
    }
    return run;
}

static struct run find_run(const struct dense_storage *storage, const struct selection *selection,
                           uint64_t column, size_t most)
{
    const struct dense_layout *layout = &storage->layout;
    struct run run = locate(storage, selection_position(selection, column));
    bool is_shuffled = storage->arrangement == ARRANGED_BY_COLUMNS && layout->shape.rank > 2;
    if (!selection->positions && !layout->fields) {
        run.count = most;
        if (is_shuffled) { // even along the last axis
            uint64_t last = layout->shape.sizes[layout->shape.rank - 1];
            run.count = smaller(most, last - column % last);
            run.step *= shape_columns(&layout->shape) / last;
        }
        return run;
    }
    for (; run.count < most && !run.text; run.count++) {
        struct run next = locate(storage, selection_position(selection, column + run.count));
        if (next.offset != run.offset + run.count * run.step || next.dtype != run.dtype ||
            next.big_endian != run.big_endian || next.text)
            break;
    }
    return run;
}

bool dense_selects_whole_rows(const struct dense_storage *storage, const struct selection *selection)
{
    TRY(selection->count);
    struct run run = find_run(storage, selection, 0, selection->count);
    return run.count == selection->count && run.count * run.step == storage->row_bytes && !run.big_endian;
}

// A run's elements within a region, and where they go in the tile.
struct piece {
    const char *data;
    size_t line_step, offset_step, lines, width;
    size_t tile_offset;
};

static struct piece find_piece(const struct run *run, const char *first_row, size_t row_bytes, size_t rows,
                               size_t column, const struct region *region)
{
    const char *data = first_row + run->offset;
    if (region->transposed)
        return (struct piece){data, run->step, row_bytes, run->count, rows, column * region->width};
    return (struct piece){data, row_bytes, run->step, rows, run->count, column};
}

static bool is_one_stretch(const struct run *run, const struct piece *piece)
{
    size_t size = dtype_size(run->dtype);
    return (piece->offset_step == size || piece->width == 1) &&
           (piece->lines == 1 || piece->line_step == piece->width * size);
}

static void copy_piece(const struct run *run, const struct piece *piece, char *out, size_t out_stride)
{
    const struct convert_kernels *convert = convert_kernels(run->dtype);
    size_t size = dtype_size(run->dtype);
    convert->gather(piece->data, piece->line_step, piece->offset_step, piece->lines, piece->width, out,
                    out_stride);
    if (run->big_endian && out_stride == piece->width)
        convert->swap_bytes(out, piece->lines * piece->width, out);
    else if (run->big_endian)
        for (size_t line = 0; line < piece->lines; line++, out += out_stride * size)
            convert->swap_bytes(out, piece->width, out);
}

static bool widen_piece(const struct dense_storage *storage, const struct run *run, const struct piece *piece,
                        struct workspace *workspace, struct tile *tile, struct error *error)
{
    size_t count = piece->lines * piece->width;
    TRY(buffer_reserve(&workspace->scratch, count, 2 * sizeof(double) + sizeof(int16_t), error));
    double *stored = workspace->scratch.data;
    double *tile_values = (double *)workspace->values.data + piece->tile_offset;
    int16_t *tile_residues = (int16_t *)workspace->residues.data + piece->tile_offset;
    bool in_place = piece->width == tile->stride;
    double *values = in_place ? tile_values : stored + count;
    int16_t *residues = in_place ? tile_residues : (int16_t *)(stored + 2 * count);

    bool is_plain = is_one_stretch(run, piece) && !run->big_endian;
    if (!is_plain)
        copy_piece(run, piece, (char *)stored, piece->width);
    // Among fields, another piece may have residues.
    bool keeps_residues = storage->layout.fields || dtype_size(run->dtype) == sizeof(int64_t);
    bool has_residues = convert_kernels(run->dtype)
                            ->widen(is_plain ? (const void *)piece->data : stored, count, values,
                                    keeps_residues ? residues : nullptr);
    dense_interpret(&storage->layout, &storage->missing, run->dtype, count, values,
                    has_residues ? residues : nullptr);
    if (has_residues && !storage->layout.is_scaled)
        tile->residues = workspace->residues.data;
    if (!in_place) {
        convert_kernels(DTYPE_F64)->gather((char *)values, piece->width * sizeof *values, sizeof *values,
                                           piece->lines, piece->width, tile_values, tile->stride);
    }
    if (!in_place && keeps_residues) {
        convert_kernels(DTYPE_I16)->gather((char *)residues, piece->width * sizeof *residues,
                                           sizeof *residues, piece->lines, piece->width, tile_residues,
                                           tile->stride);
    }
    return true;
}

// Never longer. What is no character is kept as it is, so that it still compares.
static struct span utf32_to_utf8(struct span text, bool big_endian, char *out)
{
    size_t size = 0;
    for (size_t at = 0; at < text.size; at += sizeof(uint32_t)) {
        uint32_t code;
        memcpy(&code, text.data + at, sizeof code);
        int taken =
            u8_uctomb((uint8_t *)out + size, big_endian ? __builtin_bswap32(code) : code, sizeof code);
        if (taken < 0)
            memcpy(out + size, &code, sizeof code);
        size += taken < 0 ? sizeof code : (size_t)taken;
    }
    return (struct span){out, size};
}

static bool spell_piece(size_t record_size, const struct run *run, const struct piece *piece,
                        struct workspace *workspace, struct tile *tile, struct error *error)
{
    // After the spans there is room for a copy of each record, for text that is converted.
    size_t count = tile->region.lines * tile->region.width;
    if (!tile->spellings) {
        size_t records = piece->lines * piece->width;
        TRY(buffer_reserve(&workspace->spellings, count * sizeof(struct span) + records * record_size, 1,
                           error));
        tile->spellings = memset(workspace->spellings.data, 0, count * sizeof(struct span));
    }
    for (size_t line = 0; line < piece->lines; line++)
        for (size_t offset = 0; offset < piece->width; offset++) {
            struct span text = {piece->data + line * piece->line_step + offset * piece->offset_step,
                                run->text->text_size};
            char *copy =
                (char *)(tile->spellings + count) + (line + offset) * record_size + run->text->offset;
            if (run->text->is_utf32)
                text = utf32_to_utf8(text, run->big_endian, copy);
            while (text.size && !text.data[text.size - 1])
                text.size--;
            size_t at = piece->tile_offset + line * tile->stride + offset;
            ((struct span *)workspace->spellings.data)[at] = text;
            ((double *)workspace->values.data)[at] = NAN;
            ((int16_t *)workspace->residues.data)[at] = 0;
        }
    return true;
}

// Copies rows into row-major order: whole records, or the selected columns, which `run` then describes.
static bool rearrange(const struct dense_storage *storage, const struct array *array, const char *bytes,
                      uint64_t first_row, size_t rows, uint64_t first_column, size_t columns,
                      struct buffer *buffer, struct error *error)
{
    const struct dense_layout *layout = &storage->layout;
    size_t size = storage->row_bytes;
    uint64_t width = layout->fields ? 1 : shape_columns(&array->schema.shape);
    uint64_t parts = layout->is_complex ? 2 : 1;
    if (layout->fields)
        columns = 1;
    TRY(buffer_reserve(buffer, rows * columns, size, error));
    char *out = buffer->data;
    for (uint64_t row = first_row; row < first_row + rows; row++)
        for (size_t i = 0; i < columns; i++, out += size) {
            uint64_t number =
                row * width + (layout->fields ? 0 : selection_position(&array->selection, first_column + i));
            memcpy(out,
                   bytes + (fortran_place(&layout->shape, number >> (parts - 1)) * parts +
                            (number & (parts - 1))) *
                               size,
                   size);
        }
    return true;
}

// The piece's lines are contiguous.
static bool holds_missing(const struct dense_storage *storage, const struct run *run,
                          const struct piece *piece)
{
    size_t size = dtype_size(run->dtype);
    size_t step = is_one_stretch(run, piece) ? piece->lines : 1;
    size_t lead = step == piece->lines ? PREFETCH_DISTANCE
                                       : divide_up(PREFETCH_DISTANCE, piece->width * size) * piece->line_step;
    for (size_t line = 0; line < piece->lines; line += step) {
        const char *start = piece->data + line * piece->line_step;
        if (dense_holds_missing(&storage->layout, &storage->missing, start, step * piece->width,
                                (uintptr_t)start + lead))
            return true;
    }
    return false;
}

static bool can_point_into(const struct dense_storage *storage, const struct tiling *tiling,
                           const struct run *run, const struct piece *piece)
{
    size_t size = dtype_size(run->dtype);
    TRY(!storage->layout.is_scaled && !(storage->widens && storage->layout.fields) && !run->big_endian);
    TRY((tiling->takes_unaligned || (uintptr_t)piece->data % size == 0) && piece->line_step % size == 0);
    TRY(is_one_stretch(run, piece) || (piece->offset_step == size && piece->width >= NARROW));
    return !storage->has_markers || !holds_missing(storage, run, piece);
}

bool dense_make_tile(const struct dense_storage *storage, const struct array *array,
                     struct dense_window window, struct region region, struct workspace *workspace,
                     struct tile *tile, struct error *error)
{
    const struct dense_layout *layout = &storage->layout;
    uint64_t first_row = region_row(&region, 0, 0);
    uint64_t first_column = region_column(&region, 0, 0);
    size_t rows = region.transposed ? region.width : region.lines;
    size_t columns = region.transposed ? region.lines : region.width;
    size_t size = dtype_size(storage->tile_dtype);
    size_t row_bytes = window.row_bytes;
    uint64_t skipped = first_row * row_bytes - window.origin;
    bool is_packed = storage->arrangement == ARRANGED_OTHERWISE && !layout->fields;
    if (storage->arrangement == ARRANGED_OTHERWISE) {
        TRY(rearrange(storage, array, window.bytes, first_row, rows, first_column, columns, &workspace->bytes,
                      error));
        window.bytes = workspace->bytes.data;
        skipped = 0;
        row_bytes *= is_packed ? columns : 1;
    }

    *tile = (struct tile){.region = region, .dtype = storage->tile_dtype, .stride = region.width};
    struct run run;
    for (size_t column = 0; column < columns; column += run.count) {
        if (is_packed)
            run = (struct run){columns, 0, storage->row_bytes, layout->dtype, layout->big_endian, nullptr};
        else
            run = find_run(storage, &array->selection, first_column + column, columns - column);
        run.offset += skipped; // modulo 2^64: the window may start inside the row
        struct piece piece = find_piece(&run, window.bytes, row_bytes, rows, column, &region);
        if (run.count == columns && can_point_into(storage, &array->tiling, &run, &piece)) {
            tile->dtype = run.dtype;
            tile->data = piece.data;
            tile->stride = piece.lines > 1 ? piece.line_step / dtype_size(run.dtype) : piece.width;
            return true;
        }
        TRY(buffer_reserve(&workspace->values, rows * columns, size, error));
        tile->data = workspace->values.data;
        if (!storage->widens) {
            copy_piece(&run, &piece, (char *)workspace->values.data + piece.tile_offset * size, tile->stride);
            continue;
        }
        TRY(buffer_reserve(&workspace->residues, rows * columns, sizeof(int16_t), error));
        TRY(run.text ? spell_piece(layout->record_size, &run, &piece, workspace, tile, error)
                     : widen_piece(storage, &run, &piece, workspace, tile, error));
    }
    if (!storage->widens)
        dense_blank_missing(layout, &storage->missing, workspace->values.data, rows * columns);
    return true;
}
