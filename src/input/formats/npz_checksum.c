#include "input/formats/npz_checksum.h"

#include <isa-l/crc.h>
#include <stdatomic.h>

#include <zlib.h>

#include "base/parallel.h"

#define BLOCK_BYTES (128 * KIB)

struct checksum {
    struct decoder decoder; // first, so that an array's decoder leads here
    const struct decoder *inner;
    struct span bytes;
    uint32_t expected;
    _Atomic uint32_t crc; // of the claimed blocks, with zeros for the rest
    uint64_t block_count;
    atomic_bool is_claimed[];
};

// A CRC is linear, so each run of blocks adds its share, in any order.
static void sum_blocks(struct checksum *checksum, uint64_t first, uint64_t end)
{
    const unsigned char *bytes = (const unsigned char *)checksum->bytes.data;
    for (uint64_t next; first < smaller(end, checksum->block_count); first = next + 1) {
        next = first;
        while (next < smaller(end, checksum->block_count) &&
               !atomic_exchange(&checksum->is_claimed[next], true))
            next++;
        if (next == first)
            continue;
        uint64_t start = first * BLOCK_BYTES, stop = smaller(next * BLOCK_BYTES, checksum->bytes.size);
        uint32_t crc = crc32_gzip_refl(0, bytes + start, stop - start);
        checksum->crc ^= (uint32_t)crc32_combine(crc, 0, (z_off_t)(checksum->bytes.size - stop));
    }
}

// Sums the blocks that start about where the region is stored. A poor guess only costs time.
static void sum_region(const struct array *array, const struct region *region)
{
    struct checksum *checksum = (struct checksum *)array->decoder;
    uint64_t rows = shape_rows(&array->schema.shape);
    uint64_t lines = region->transposed ? array->selection.count : rows;
    uint64_t width = region->transposed ? rows : array->selection.count;
    if (region->transposed != array->transposed || !lines || !width)
        return;
    uint64_t line_bytes = array->input_bytes / lines;
    uint64_t header = checksum->bytes.size - array->input_bytes;
    bool is_whole = region->width == width;
    uint64_t size = is_whole ? region->lines * line_bytes : region->width * (line_bytes / width);
    for (size_t line = 0; line < (is_whole ? 1 : region->lines); line++) {
        uint64_t start =
            header + (region->first_line + line) * line_bytes + region->first_offset * (line_bytes / width);
        sum_blocks(checksum, divide_up(start, BLOCK_BYTES), divide_up(start + size, BLOCK_BYTES));
    }
}

// A tile is summed after it has been reduced: those kernels hide the wait for memory, and leave it in the
// cache.
static void move_on(const struct array *array, struct workspace *workspace, struct region next)
{
    sum_region(array, &workspace->last_region);
    workspace->last_region = next;
}

static const struct decoder *inner_decoder(const struct array *array)
{
    return ((const struct checksum *)array->decoder)->inner;
}

static bool checked_decode(struct array *array, struct workspace *workspace, const struct chunk *chunk,
                           struct tile *tile, struct error *error)
{
    move_on(array, workspace, chunk->region);
    if (chunk->index + array->tiling.threads >= array->chunk_count) // no later chunk may come this way
        move_on(array, workspace, (struct region){});
    return inner_decoder(array)->decode(array, workspace, chunk, tile, error);
}

static bool checked_fetch(struct array *array, struct workspace *workspace, struct region region,
                          struct tile *tile, struct error *error)
{
    move_on(array, workspace, region);
    return inner_decoder(array)->fetch(array, workspace, region, tile, error);
}

static bool sum_left_block(void *checksum, uint64_t index, unsigned, struct error *)
{
    sum_blocks(checksum, index, index + 1);
    return true;
}

static bool checked_finish(struct array *array, struct error *error)
{
    struct checksum *checksum = (struct checksum *)array->decoder;
    uint64_t unclaimed = 0;
    for (uint64_t i = 0; i < checksum->block_count; i++)
        unclaimed += !checksum->is_claimed[i];
    unsigned threads = (unsigned)smaller(array->options->threads, 1 + unclaimed * BLOCK_BYTES / (4 * MIB));
    TRY(parallel_for(threads, checksum->block_count, sum_left_block, checksum, error));
    if (checksum->crc != checksum->expected)
        return fail(error, "array '%s' fails its checksum; copy or write the file again", array->name);
    return checksum->inner->finish(array, error);
}

struct checksum *checksum_attach(struct array *array, struct span bytes, uint32_t expected,
                                 struct error *error)
{
    uint64_t count = divide_up(bytes.size, BLOCK_BYTES);
    struct checksum *checksum = allocate(1, sizeof *checksum + count * sizeof(atomic_bool), error);
    if (checksum) {
        *checksum = (struct checksum){*array->decoder, array->decoder, bytes, expected, 0, count};
        checksum->decoder.decode = checked_decode;
        checksum->decoder.fetch = checked_fetch;
        checksum->decoder.finish = checked_finish;
        array->decoder = &checksum->decoder;
    }
    return checksum;
}
