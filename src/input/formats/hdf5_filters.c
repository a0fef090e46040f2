#include "input/formats/hdf5_filters.h"

#include <isa-l/igzip_lib.h>
#include <lzf.h>
#include <stdlib.h>

#include "base/scan.h"

#define FILTER_LZF 32000 // h5py's
#define CHECKSUM_BYTES 4

bool pipeline_describe(const struct dataset *dataset, struct pipeline *pipeline)
{
    unsigned options = 0;
    *pipeline = (struct pipeline){.count = H5Pget_nfilters(dataset->creation),
                                  .item_bytes = H5Tget_size(dataset->type)};
    TRY(H5Pget_layout(dataset->creation) == H5D_CHUNKED && !dataset->is_converted &&
        pipeline->count <= MAX_FILTERS && H5Pget_chunk_opts(dataset->creation, &options) >= 0 && !options);
    // After compression the size is unknown, and only a checksum can do without it.
    bool is_compressed = false;
    for (int i = 0; i < pipeline->count; i++) {
        H5Z_filter_t filter =
            H5Pget_filter2(dataset->creation, (unsigned)i, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
        bool compresses = filter == H5Z_FILTER_DEFLATE || filter == FILTER_LZF;
        TRY(filter == H5Z_FILTER_FLETCHER32 ||
            (!is_compressed && (compresses || filter == H5Z_FILTER_SHUFFLE)));
        is_compressed |= compresses;
        pipeline->filters[i] = filter;
    }
    return true;
}

// Modulo 65535, where only a sum of zeros is spelled 0.
static uint64_t fold(uint64_t sum)
{
    return sum ? (sum - 1) % 0xffff + 1 : 0;
}

// Of big-endian words. A last odd byte is the upper half of one.
static uint32_t fletcher32(const uint8_t *bytes, size_t size)
{
    enum { BLOCK = 256 }; // words, few enough for a weighted sum in 32 bits
    uint64_t sum = 0;
    uint64_t sum_of_sums = 0;
    for (size_t count; (count = smaller(size / 2, BLOCK)); bytes += 2 * count, size -= 2 * count) {
        uint32_t plain = 0;
        uint32_t weighted = 0;
        for (size_t i = 0; i < count; i++) {
            uint16_t word = (uint16_t)(bytes[2 * i] << 8 | bytes[2 * i + 1]);
            plain += word;
            weighted += (uint32_t)word * (uint16_t)(count - i);
        }
        sum_of_sums += count * sum + weighted;
        sum = fold(sum + plain);
    }
    if (size)
        sum_of_sums += sum += (uint64_t)*bytes << 8;
    return (uint32_t)(fold(sum_of_sums) << 16 | fold(sum));
}

static bool remove_checksum(struct span *bytes)
{
    TRY(bytes->size >= CHECKSUM_BYTES);
    bytes->size -= CHECKSUM_BYTES;
    uint32_t found = fletcher32((const uint8_t *)bytes->data, bytes->size);
    uint64_t stored = load_unsigned(bytes->data + bytes->size, CHECKSUM_BYTES, false);
    // Before HDF5 1.6.3, each half was stored in the machine's byte order.
    return stored == found || stored == ((found & 0xff00ff) << 8 | (found >> 8 & 0xff00ff));
}

static bool inflate_whole(struct inflate_state *inflater, struct span in, char *out, size_t size)
{
    isal_inflate_init(inflater);
    inflater->crc_flag = ISAL_ZLIB;
    inflater->next_in = (uint8_t *)in.data;
    inflater->avail_in = (uint32_t)in.size;
    inflater->next_out = (uint8_t *)out;
    inflater->avail_out = (uint32_t)size;
    return isal_inflate(inflater) == ISAL_DECOMP_OK && inflater->block_state == ISAL_BLOCK_FINISH &&
           !inflater->avail_out;
}

// Bytes after the last whole item were not shuffled.
static inline void unshuffle(const char *restrict in, size_t size, size_t item_bytes, char *restrict out)
{
    size_t count = size / item_bytes;
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < item_bytes; byte++)
            out[i * item_bytes + byte] = in[byte * count + i];
    memcpy(out + count * item_bytes, in + count * item_bytes, size % item_bytes);
}

// False unless `size` bytes come out.
static bool undo_filter(H5Z_filter_t filter, size_t item_bytes, struct span in, char *out, size_t size,
                        struct inflate_state *inflater)
{
    if (filter == FILTER_LZF)
        return lzf_decompress(in.data, (unsigned)in.size, out, (unsigned)size) == size;
    if (filter == H5Z_FILTER_DEFLATE)
        return inflate_whole(inflater, in, out, size);
    TRY(in.size == size);
    // The usual sizes as constants, so that the loop is vectorised.
    if (item_bytes == 2)
        unshuffle(in.data, size, 2, out);
    else if (item_bytes == 4)
        unshuffle(in.data, size, 4, out);
    else if (item_bytes == 8)
        unshuffle(in.data, size, 8, out);
    else
        unshuffle(in.data, size, item_bytes, out);
    return true;
}

// NetCDF adds the checksum first, and h5py last.
static size_t size_before(const struct pipeline *pipeline, uint32_t skipped, int stage)
{
    size_t size = pipeline->chunk_bytes;
    for (int i = 0; i < stage; i++)
        if (pipeline->filters[i] == H5Z_FILTER_FLETCHER32 && !(skipped >> i & 1))
            size += CHECKSUM_BYTES;
    return size;
}

bool pipeline_undo(const struct pipeline *pipeline, uint32_t skipped, struct span *bytes,
                   struct pipeline_scratch *scratch, struct error *error)
{
    TRY(scratch->inflater || (scratch->inflater = allocate(1, sizeof *scratch->inflater, error)));
    for (int i = pipeline->count - 1; i >= 0; i--) {
        if (skipped >> i & 1)
            continue;
        if (pipeline->filters[i] == H5Z_FILTER_FLETCHER32) {
            TRY(remove_checksum(bytes) || fail_on_chunk(error));
            continue;
        }
        struct buffer *next = &scratch->stages[i];
        size_t size = size_before(pipeline, skipped, i);
        TRY(buffer_reserve(next, size, 1, error));
        if (!bytes->size || !undo_filter(pipeline->filters[i], pipeline->item_bytes, *bytes, next->data, size,
                                         scratch->inflater))
            return fail_on_chunk(error);
        *bytes = (struct span){next->data, size};
    }
    return bytes->size == pipeline->chunk_bytes || fail_on_chunk(error);
}

void pipeline_scratch_free(struct pipeline_scratch *scratch)
{
    for (int i = 0; i < MAX_FILTERS; i++)
        buffer_free(&scratch->stages[i]);
    free(scratch->inflater);
}

bool fail_on_chunk(struct error *error)
{
    return fail(error, "a chunk of the dataset is damaged; copy or write the file again");
}
