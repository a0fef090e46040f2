#include "input/dense_window.h"

// A region as it is stored by rows, in bytes.
struct box {
    uint64_t row, offset;
    size_t rows, size;
};

static bool has_plain_rows(const struct dense_storage *storage, const struct array *array)
{
    return storage->arrangement == ARRANGED_BY_ROWS && !array->selection.positions && !storage->layout.fields;
}

bool dense_can_read_regions(const struct dense_storage *storage, const struct array *array)
{
    return source_can_read_at(array->source) && has_plain_rows(storage, array);
}

struct dense_blocks dense_fit_blocks(const struct dense_storage *storage)
{
    struct dense_blocks blocks = storage->layout.blocks;
    size_t row_bytes = storage->row_bytes;
    if (!blocks.whole_width && row_bytes && blocks.width % row_bytes == 0)
        return (struct dense_blocks){blocks.starts, blocks.width / row_bytes, row_bytes, row_bytes};
    return row_bytes && blocks.whole_width == row_bytes ? blocks : (struct dense_blocks){};
}

static struct dense_window window_on(struct box box, const char *bytes, size_t row_bytes)
{
    return (struct dense_window){bytes, box.row * row_bytes + box.offset, row_bytes};
}

static bool find_in_one_block(struct dense_blocks blocks, struct box box, struct dense_window *window)
{
    TRY(blocks.starts);
    uint64_t row = box.row % blocks.rows, offset = box.offset % blocks.width;
    TRY(row + box.rows <= blocks.rows && offset + box.size <= blocks.width);
    uint64_t block =
        box.row / blocks.rows * divide_up(blocks.whole_width, blocks.width) + box.offset / blocks.width;
    *window = window_on(box, blocks.starts[block] + row * blocks.width + offset, blocks.width);
    return true;
}

static bool read_box(const struct source *source, uint64_t start, size_t row_bytes, struct box box,
                     char *into, struct error *error)
{
    size_t step = box.size == row_bytes ? box.rows : 1;
    for (size_t i = 0; i < box.rows; i += step)
        TRY(source_read_at(source, start + (box.row + i) * row_bytes + box.offset, into + i * box.size,
                           step * box.size, error));
    return true;
}

bool dense_find_window(const struct dense_storage *storage, const struct array *array, uint64_t start,
                       struct region region, struct buffer *buffer, struct dense_window *window,
                       struct error *error)
{
    size_t size = dtype_size(storage->layout.dtype), row_bytes = storage->row_bytes;
    struct box box = {region_row(&region, 0, 0), region_column(&region, 0, 0) * size,
                      region.transposed ? region.width : region.lines,
                      (region.transposed ? region.lines : region.width) * size};
    const char *mapped = source_mapped(array->source);
    if (!mapped) {
        if (find_in_one_block(dense_fit_blocks(storage), box, window))
            return true;
        TRY(buffer_reserve(buffer, box.rows, box.size, error));
        *window = window_on(box, buffer->data, box.size);
        return read_box(array->source, start, row_bytes, box, buffer->data, error);
    }

    *window = (struct dense_window){mapped, 0, row_bytes};
    if (array->tiling.is_gathered && has_plain_rows(storage, array) &&
        (box.rows == 1 || box.size == row_bytes)) {
        struct span bytes = {mapped + box.row * row_bytes + box.offset, box.rows * box.size};
        TRY(source_copy_out(array->source, &bytes, buffer, error));
        *window = window_on(box, bytes.data, box.size);
    }
    return true;
}
