// Reads a chunked dataset that has no filters straight from its chunks, on all threads at once.
#include <stdckdint.h>
#include <stdlib.h>

#include "input/formats/hdf5_library.h"
#include "input/formats/strided.h"

// The last axis counts bytes.
struct mosaic {
    int rank;
    uint64_t sizes[H5S_MAX_RANK];
    hsize_t chunk[H5S_MAX_RANK];
    const char *chunks[]; // in row-major order
};

static bool read_stretch(void *state, uint64_t position, void *into, size_t size, struct error *)
{
    const struct mosaic *mosaic = state;
    int last = mosaic->rank - 1;
    uint64_t width = mosaic->sizes[last];
    uint64_t chunk_width = mosaic->chunk[last];
    char *out = into;
    for (uint64_t line = position / width, column = position % width, lines; size;
         line += lines, column = 0) {
        uint64_t chunk = 0;
        uint64_t offset = 0;
        uint64_t chunk_step = divide_up(width, chunk_width);
        uint64_t offset_step = chunk_width;
        uint64_t rest = line;
        // Whole lines that share their chunks are copied a chunk at a time.
        lines = column ? 1 : larger(size / width, 1);
        for (int axis = last - 1; axis >= 0; rest /= mosaic->sizes[axis--]) {
            uint64_t index = rest % mosaic->sizes[axis];
            if (axis == last - 1)
                lines = smaller(lines, smaller(mosaic->chunk[axis] - index % mosaic->chunk[axis],
                                               mosaic->sizes[axis] - index));
            chunk += index / mosaic->chunk[axis] * chunk_step;
            offset += index % mosaic->chunk[axis] * offset_step;
            chunk_step *= divide_up(mosaic->sizes[axis], mosaic->chunk[axis]);
            offset_step *= mosaic->chunk[axis];
        }
        chunk += column / chunk_width;
        size_t taken = smaller(size, width - column);
        for (size_t done = 0, within = column % chunk_width, run; done < taken; done += run, within = 0) {
            run = smaller(chunk_width - within, taken - done);
            copy_runs(run, out + done, width, mosaic->chunks[chunk++] + offset + within, chunk_width, lines);
        }
        out += lines * taken;
        size -= lines * taken;
    }
    return true;
}

struct dense_blocks mosaic_blocks(const struct mosaic *mosaic)
{
    if (mosaic->rank == 1)
        return (struct dense_blocks){mosaic->chunks, 1, mosaic->chunk[0], 0};
    return mosaic->rank == 2
               ? (struct dense_blocks){mosaic->chunks, mosaic->chunk[0], mosaic->chunk[1], mosaic->sizes[1]}
               : (struct dense_blocks){};
}

const struct producer mosaic_producer = {.read_at = read_stretch, .close = free};

static bool locate_chunks(struct mosaic *mosaic, int rank, hid_t dataset, uint64_t count,
                          uint64_t chunk_bytes)
{
    hsize_t corner[H5S_MAX_RANK] = {};
    for (uint64_t i = 0; i < count; i++) {
        struct span bytes;
        uint32_t skipped_filters;
        TRY(hdf5_locate_chunk(dataset, corner, &bytes, &skipped_filters) && bytes.size == chunk_bytes);
        mosaic->chunks[i] = bytes.data;
        for (int axis = rank - 1; axis >= 0 && (corner[axis] += mosaic->chunk[axis]) >= mosaic->sizes[axis];
             axis--)
            corner[axis] = 0;
    }
    return true;
}

struct mosaic *mosaic_new(const struct dataset *dataset, size_t file_size)
{
    int rank = dataset->shape.rank;
    struct mosaic grid = {.rank = rank};
    if (rank < 1 || rank > H5S_MAX_RANK || dataset->is_converted || H5Pget_nfilters(dataset->creation) ||
        H5Pget_chunk(dataset->creation, H5S_MAX_RANK, grid.chunk) != rank)
        return nullptr;
    size_t item_bytes = H5Tget_size(dataset->type);
    uint64_t count = 1;
    uint64_t chunk_bytes = item_bytes;
    for (int axis = 0; axis < rank; axis++) {
        if (!grid.chunk[axis] || ckd_mul(&chunk_bytes, chunk_bytes, grid.chunk[axis]))
            return nullptr;
        grid.sizes[axis] = dataset->shape.sizes[axis];
        count *= divide_up(grid.sizes[axis], grid.chunk[axis]);
    }
    struct error ignored;
    struct mosaic *mosaic = count <= file_size / chunk_bytes
                                ? allocate(1, sizeof grid + count * sizeof *grid.chunks, &ignored)
                                : nullptr;
    if (mosaic)
        *mosaic = grid;
    if (!mosaic || !locate_chunks(mosaic, rank, dataset->handle, count, chunk_bytes)) {
        free(mosaic);
        return nullptr;
    }
    // An axis that the chunks span is joined to the one before it, which makes the runs longer.
    int last = rank - 1;
    for (; last && grid.chunk[last] == grid.sizes[last]; last--)
        item_bytes *= grid.sizes[last];
    mosaic->rank = last + 1;
    mosaic->sizes[last] *= item_bytes;
    mosaic->chunk[last] *= item_bytes;
    return mosaic;
}
