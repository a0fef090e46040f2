// gzip, every member of it, and the bare deflate streams of a ZIP archive.
#include <isa-l/igzip_lib.h>
#include <stdlib.h>

#include "base/integers.h"
#include "input/formats/intake.h"
#include "input/formats/readers.h"

struct inflater {
    struct intake intake;
    struct inflate_state stream;

    // Only for a bare stream, whose source is the inflater's own.
    bool is_bare;
    uint32_t crc;
};

static bool fail_as_damaged(int status, struct error *error)
{
    if (status == ISAL_INVALID_WRAPPER || status == ISAL_UNSUPPORTED_METHOD)
        return fail(error, "holds bytes that are not gzip data; check its name, and how it was written");
    return fail(error, "the compressed data %s; copy or write it again",
                status == ISAL_INCORRECT_CHECKSUM ? "fails its checksum" : "is damaged");
}

// Zeros after a member are padding, as gzip itself has it.
static bool find_next_member(struct inflater *inflater, bool *found, struct error *error)
{
    struct intake *intake = &inflater->intake;
    *found = false;
    if (inflater->is_bare)
        return inflater->stream.crc == inflater->crc || fail_as_damaged(ISAL_INCORRECT_CHECKSUM, error);
    for (;; scan_bytes(&intake->rest, 1)) {
        TRY(intake_refill(intake, error));
        if (!intake->rest.size)
            return true;
        if (*intake->rest.data)
            break;
    }
    *found = true;
    isal_inflate_reset(&inflater->stream);
    inflater->stream.crc_flag = ISAL_GZIP;
    return true;
}

static bool inflate_some(void *state, void *into, size_t capacity, size_t *got, struct error *error)
{
    struct inflater *inflater = state;
    struct inflate_state *stream = &inflater->stream;
    struct span *rest = &inflater->intake.rest;
    for (*got = 0; !*got;) {
        bool has_member = true;
        if (stream->block_state == ISAL_BLOCK_FINISH)
            TRY(find_next_member(inflater, &has_member, error));
        if (!has_member)
            return true;
        TRY(intake_refill(&inflater->intake, error));
        stream->next_in = (uint8_t *)rest->data;
        stream->avail_in = (uint32_t)rest->size;
        stream->next_out = into;
        stream->avail_out = (uint32_t)smaller(capacity, INT32_MAX);
        int status = isal_inflate(stream);
        if (status != ISAL_DECOMP_OK)
            return fail_as_damaged(status, error);
        *got = (size_t)(stream->next_out - (uint8_t *)into);
        size_t taken = scan_bytes(rest, rest->size - stream->avail_in).size;
        if (!*got && !taken && stream->block_state != ISAL_BLOCK_FINISH)
            return fail(error, "truncated: the compressed data stops short; copy or write it again");
    }
    return true;
}

static void close_inflater(void *state)
{
    struct inflater *inflater = state;
    if (inflater->is_bare)
        source_close(inflater->intake.source);
    free(inflater);
}

static const struct producer inflater_producer = {.read = inflate_some, .close = close_inflater};

static struct inflater *new_inflater(struct source *packed, uint32_t wrapper, struct error *error)
{
    struct inflater *inflater = allocate(1, sizeof *inflater, error);
    if (inflater) {
        inflater->intake.source = packed;
        isal_inflate_init(&inflater->stream);
        inflater->stream.crc_flag = wrapper;
    }
    return inflater;
}

struct source *gzip_unpack(struct source *packed, struct error *error)
{
    struct inflater *inflater = new_inflater(packed, ISAL_GZIP, error);
    return inflater ? source_from_producer(&inflater_producer, inflater, UNKNOWN_SIZE, error) : nullptr;
}

struct source *deflate_unpack(struct span packed, uint64_t size, uint32_t crc, struct error *error)
{
    struct source *source = source_from_memory(packed.data, packed.size, error);
    struct inflater *inflater = source ? new_inflater(source, ISAL_GZIP_NO_HDR, error) : nullptr;
    if (!inflater) {
        source_close(source);
        return nullptr;
    }
    inflater->is_bare = true;
    inflater->crc = crc;
    return source_from_producer(&inflater_producer, inflater, size, error);
}
