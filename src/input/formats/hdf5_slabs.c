// Streams a dataset as slabs that follow each other in row-major order. The library would unpack a slab's
// chunks one by one under its lock, so the common filters are undone here, side by side.
#include <stdlib.h>

#include "base/parallel.h"
#include "base/scan.h"
#include "input/formats/hdf5_filters.h"
#include "input/formats/hdf5_library.h"

#define USUAL_SLAB_BYTES (16 * MIB)
// A slab thinner than a chunk makes each chunk be unpacked again, so it may grow up to this.
#define MAX_SLAB_BYTES (2048 * MIB)

struct box {
    hsize_t start[H5S_MAX_RANK], size[H5S_MAX_RANK];
};

struct slabs {
    struct dataset dataset;
    int rank;
    size_t item_bytes;

    uint64_t least_stored; // bytes of a chunk; 0 if there are none

    hsize_t chunk[H5S_MAX_RANK];
    struct pipeline pipeline; // its chunk_bytes are zero unless chunks are unpacked here

    // A slab takes one index of each earlier axis, `step` of this one, and all of each later one.
    int axis;
    uint64_t step;
    struct box slab;
    bool has_ended;
    struct buffer bytes;
    struct span unread;

    unsigned threads;
    struct pipeline_scratch scratch[];
};

// Reads a part of the slab through the library.
static bool read_box(struct slabs *slabs, const struct box *box, struct error *error)
{
    const struct dataset *dataset = &slabs->dataset;
    hsize_t within[H5S_MAX_RANK];
    for (int axis = 0; axis < slabs->rank; axis++)
        within[axis] = box->start[axis] - slabs->slab.start[axis];
    SCOPED hid_t in_file = H5Dget_space(dataset->handle);
    SCOPED hid_t in_slab = H5Screate_simple(slabs->rank, slabs->slab.size, nullptr);
    if (slabs->rank &&
        (H5Sselect_hyperslab(in_file, H5S_SELECT_SET, box->start, nullptr, box->size, nullptr) < 0 ||
         H5Sselect_hyperslab(in_slab, H5S_SELECT_SET, within, nullptr, box->size, nullptr) < 0))
        return hdf5_fail(error);
    // Zeros first: under some settings the library leaves alone what was never written.
    if (H5Dfill(nullptr, dataset->type, slabs->bytes.data, dataset->type, in_slab) < 0)
        return hdf5_fail(error);
    return H5Dread(dataset->handle, dataset->type, in_slab, in_file, H5P_DEFAULT, slabs->bytes.data) >= 0 ||
           hdf5_fail(error);
}

// Copies `part`, from `axis` on, out of a chunk and into the slab. The offsets count elements so far.
static void place(const struct slabs *slabs, const struct box *part, int axis, const char *chunk, size_t from,
                  size_t to)
{
    from = from * slabs->chunk[axis] + part->start[axis] % slabs->chunk[axis];
    to = to * slabs->slab.size[axis] + part->start[axis] - slabs->slab.start[axis];
    if (axis + 1 == slabs->rank)
        memcpy((char *)slabs->bytes.data + to * slabs->item_bytes, chunk + from * slabs->item_bytes,
               part->size[axis] * slabs->item_bytes);
    else
        for (size_t i = 0; i < part->size[axis]; i++)
            place(slabs, part, axis + 1, chunk, from + i, to + i);
}

static uint64_t chunks_along(const struct slabs *slabs, int axis)
{
    const struct box *slab = &slabs->slab;
    return divide_up(slab->start[axis] + slab->size[axis], slabs->chunk[axis]) -
           slab->start[axis] / slabs->chunk[axis];
}

// The corner of one of the chunks that the slab meets, and what they have in common.
static void find_chunk(const struct slabs *slabs, uint64_t index, hsize_t *corner, struct box *part)
{
    const struct box *slab = &slabs->slab;
    for (int axis = slabs->rank; axis-- > 0;) {
        uint64_t count = chunks_along(slabs, axis);
        corner[axis] = (slab->start[axis] / slabs->chunk[axis] + index % count) * slabs->chunk[axis];
        index /= count;
        part->start[axis] = larger(corner[axis], slab->start[axis]);
        part->size[axis] = smaller(corner[axis] + slabs->chunk[axis], slab->start[axis] + slab->size[axis]) -
                           part->start[axis];
    }
}

static bool unpack_chunk(void *context, uint64_t index, unsigned worker, struct error *error)
{
    struct slabs *slabs = context;
    hsize_t corner[H5S_MAX_RANK];
    struct box part = {};
    find_chunk(slabs, index, corner, &part);
    struct span bytes = {};
    uint32_t skipped_filters = 0;
    hdf5_lock(slabs->dataset.file);
    // The library fills a chunk that was never written.
    bool is_stored = hdf5_locate_chunk(slabs->dataset.handle, corner, &bytes, &skipped_filters);
    bool is_filled = !is_stored && read_box(slabs, &part, error);
    hdf5_unlock();
    if (!is_stored)
        return is_filled;

    TRY(pipeline_undo(&slabs->pipeline, skipped_filters, &bytes, &slabs->scratch[worker], error));
    place(slabs, &part, 0, bytes.data, 0, 0);
    return true;
}

// The library would read past the end of a chunk that is too short.
static bool check_chunk_sizes(const struct slabs *slabs, uint64_t count, struct error *error)
{
    for (uint64_t i = 0; i < count; i++) {
        hsize_t corner[H5S_MAX_RANK];
        struct span bytes;
        uint32_t skipped_filters;
        find_chunk(slabs, i, corner, &(struct box){});
        if (hdf5_locate_chunk(slabs->dataset.handle, corner, &bytes, &skipped_filters) &&
            bytes.size < slabs->least_stored)
            return fail_on_chunk(error);
    }
    return true;
}

static bool fill_slab(struct slabs *slabs, struct error *error)
{
    uint64_t count = slabs->least_stored > 0;
    for (int axis = 0; axis < slabs->rank; axis++)
        count *= chunks_along(slabs, axis);
    if (slabs->pipeline.chunk_bytes) {
        unsigned threads =
            (unsigned)smaller(slabs->threads, 1 + count * slabs->pipeline.chunk_bytes / (256 * KIB));
        return parallel_for(threads, count, unpack_chunk, slabs, error);
    }
    hdf5_lock(slabs->dataset.file);
    bool was_read = check_chunk_sizes(slabs, count, error) && read_box(slabs, &slabs->slab, error);
    hdf5_unlock();
    return was_read;
}

static bool read_next_slab(struct slabs *slabs, struct error *error)
{
    const uint64_t *sizes = slabs->dataset.shape.sizes;
    struct box *slab = &slabs->slab;
    size_t size = slabs->item_bytes;
    for (int axis = 0; axis < slabs->rank; axis++) {
        uint64_t most = axis < slabs->axis ? 1 : axis == slabs->axis ? slabs->step : UINT64_MAX;
        slab->size[axis] = smaller(most, sizes[axis] - slab->start[axis]);
        size *= slab->size[axis];
    }
    TRY(buffer_reserve(&slabs->bytes, size, 1, error));
    TRY(fill_slab(slabs, error));
    slabs->unread = (struct span){slabs->bytes.data, size};

    int axis = slabs->rank ? slabs->axis : -1;
    for (; axis >= 0 && (slab->start[axis] += slab->size[axis]) == sizes[axis]; axis--)
        slab->start[axis] = 0;
    slabs->has_ended = axis < 0;
    return true;
}

static bool read_some(void *state, void *into, size_t capacity, size_t *got, struct error *error)
{
    struct slabs *slabs = state;
    TRY(slabs->unread.size || slabs->has_ended || read_next_slab(slabs, error));
    *got = smaller(capacity, slabs->unread.size);
    memcpy(into, scan_bytes(&slabs->unread, *got).data, *got);
    return true;
}

static void close_slabs(void *state)
{
    struct slabs *slabs = state;
    hdf5_lock(slabs->dataset.file);
    hdf5_release(&slabs->dataset.type);
    hdf5_release(&slabs->dataset.handle);
    hdf5_unlock();
    for (unsigned i = 0; i < slabs->threads; i++)
        pipeline_scratch_free(&slabs->scratch[i]);
    buffer_free(&slabs->bytes);
    free(slabs);
}

const struct producer slab_producer = {.read = read_some, .close = close_slabs};

// Whole chunks if they fit, and enough of them for all the threads.
static void plan_slabs(struct slabs *slabs)
{
    const struct shape *shape = &slabs->dataset.shape;
    uint64_t step_bytes = slabs->item_bytes * shape_columns(shape);
    uint64_t band_bytes = step_bytes * smaller(slabs->chunk[0], shape->sizes[0]);
    uint64_t most =
        band_bytes <= USUAL_SLAB_BYTES ? USUAL_SLAB_BYTES : smaller(MAX_SLAB_BYTES, memory_available() / 4);
    for (; slabs->axis + 1 < slabs->rank; step_bytes /= shape->sizes[++slabs->axis])
        if (step_bytes <= (slabs->chunk[slabs->axis] > 1 ? most : USUAL_SLAB_BYTES))
            break;
    uint64_t chunk = slabs->chunk[slabs->axis];
    uint64_t wanted = larger(USUAL_SLAB_BYTES, slabs->threads * slabs->pipeline.chunk_bytes);
    slabs->step = larger(smaller(larger(wanted / step_bytes / chunk, 1) * chunk, most / step_bytes), 1);
}

struct slabs *slabs_new(const struct dataset *dataset, unsigned threads, struct error *error)
{
    struct slabs *slabs = allocate(1, sizeof *slabs + threads * sizeof *slabs->scratch, error);
    if (!slabs)
        return nullptr;
    *slabs = (struct slabs){*dataset, dataset->shape.rank, H5Tget_size(dataset->type), .threads = threads};
    H5Iinc_ref(dataset->handle);
    H5Iinc_ref(dataset->type);

    bool is_chunked =
        slabs->rank && H5Pget_chunk(dataset->creation, H5S_MAX_RANK, slabs->chunk) == slabs->rank;
    uint64_t chunk_bytes = slabs->item_bytes;
    for (int axis = 0; axis < H5S_MAX_RANK; axis++) {
        slabs->chunk[axis] = larger(slabs->chunk[axis], 1);
        chunk_bytes = smaller(chunk_bytes, UINT32_MAX) * smaller(slabs->chunk[axis], UINT32_MAX);
    }
    if (is_chunked) {
        SCOPED hid_t stored = H5Dget_type(dataset->handle);
        uint64_t unfiltered = chunk_bytes / larger(slabs->item_bytes, 1) * H5Tget_size(stored);
        slabs->least_stored = H5Pget_nfilters(dataset->creation) ? 1 : larger(unfiltered, 1);
    }
    if (is_chunked && chunk_bytes < INT32_MAX && pipeline_describe(dataset, &slabs->pipeline))
        slabs->pipeline.chunk_bytes = chunk_bytes;
    plan_slabs(slabs);
    return slabs;
}
