#include "input/formats/npz_checksum.h"

#include <isa-l/crc.h>
#include <stdatomic.h>
#include <zlib.h>

#include "base/parallel.h"

#define BLOCK_BYTES (128 * KIB)

struct block {
    atomic_bool is_claimed;
    uint32_t crc;
};

struct checksum {
    struct decoder decoder; // first, so that an array's decoder leads here
    const struct decoder *inner;
    struct span bytes;
    uint32_t expected;
    uint64_t block_count;
    struct block blocks[];
};

static size_t block_size(const struct checksum *checksum, uint64_t index)
{
    return smaller(BLOCK_BYTES, checksum->bytes.size - index * BLOCK_BYTES);
}

static bool sum_block(void *context, uint64_t index, unsigned worker, struct error *error)
{
    (void)worker, (void)error;
    struct checksum *checksum = context;
    struct block *block = &checksum->blocks[index];
    if (!atomic_exchange(&block->is_claimed, true))
        block->crc = crc32_gzip_refl(0, (const unsigned char *)checksum->bytes.data + index * BLOCK_BYTES,
                                     block_size(checksum, index));
    return true;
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
        uint64_t end = smaller(divide_up(start + size, BLOCK_BYTES), checksum->block_count);
        for (uint64_t index = divide_up(start, BLOCK_BYTES); index < end; index++)
            sum_block(checksum, index, 0, NULL);
    }
}

static const struct decoder *inner_decoder(const struct array *array)
{
    return ((const struct checksum *)array->decoder)->inner;
}

static bool checked_decode(struct array *array, struct workspace *workspace, const struct chunk *chunk,
                           struct tile *tile, struct error *error)
{
    sum_region(array, &chunk->region);
    return inner_decoder(array)->decode(array, workspace, chunk, tile, error);
}

static bool checked_fetch(struct array *array, struct workspace *workspace, struct region region,
                          struct tile *tile, struct error *error)
{
    sum_region(array, &region);
    return inner_decoder(array)->fetch(array, workspace, region, tile, error);
}

static bool checked_finish(struct array *array, struct error *error)
{
    struct checksum *checksum = (struct checksum *)array->decoder;
    uint64_t unclaimed = 0;
    for (uint64_t i = 0; i < checksum->block_count; i++)
        unclaimed += !checksum->blocks[i].is_claimed;
    unsigned threads = (unsigned)smaller(array->options->threads, 1 + unclaimed * BLOCK_BYTES / (4 * MIB));
    TRY(parallel_for(threads, checksum->block_count, sum_block, checksum, error));
    uLong crc = 0;
    for (uint64_t i = 0; i < checksum->block_count; i++)
        crc = crc32_combine(crc, checksum->blocks[i].crc, (z_off_t)block_size(checksum, i));
    if (crc != checksum->expected)
        return fail(error, "array '%s' fails its checksum; copy or write the file again", array->name);
    return checksum->inner->finish(array, error);
}

struct checksum *checksum_attach(struct array *array, struct span bytes, uint32_t expected,
                                 struct error *error)
{
    uint64_t count = divide_up(bytes.size, BLOCK_BYTES);
    struct checksum *checksum = allocate(1, sizeof *checksum + count * sizeof(struct block), error);
    if (checksum) {
        *checksum = (struct checksum){*array->decoder, array->decoder, bytes, expected, count};
        checksum->decoder.decode = checked_decode;
        checksum->decoder.fetch = checked_fetch;
        checksum->decoder.finish = checked_finish;
        array->decoder = &checksum->decoder;
    }
    return checksum;
}
