// Zstandard, every frame of it.
#include <stdlib.h>
#include <zstd.h>

#include "input/formats/intake.h"
#include "input/formats/readers.h"

struct unpacker {
    struct intake intake;
    ZSTD_DCtx *context;
    bool is_between_frames;
};

static bool unpack_some(void *state, void *into, size_t capacity, size_t *got, struct error *error)
{
    struct unpacker *unpacker = state;
    struct span *rest = &unpacker->intake.rest;
    ZSTD_outBuffer out = {into, capacity, 0};
    while (!out.pos) {
        TRY(intake_refill(&unpacker->intake, error));
        if (!rest->size && unpacker->is_between_frames)
            break;
        ZSTD_inBuffer in = {rest->data, rest->size, 0};
        size_t status = ZSTD_decompressStream(unpacker->context, &out, &in);
        if (ZSTD_isError(status))
            return fail(error, "cannot unpack zstd data: %s; check it with zstd -t",
                        ZSTD_getErrorName(status));
        unpacker->is_between_frames = !status;
        if (!rest->size && !out.pos && status)
            return fail(error, "truncated: the compressed data stops short; copy or write it again");
        scan_bytes(rest, in.pos);
    }
    *got = out.pos;
    return true;
}

static void close_unpacker(void *state)
{
    struct unpacker *unpacker = state;
    ZSTD_freeDCtx(unpacker->context);
    free(unpacker);
}

struct source *zstd_unpack(struct source *packed, struct error *error)
{
    static const struct producer producer = {.read = unpack_some, .close = close_unpacker};
    struct unpacker *unpacker = allocate(1, sizeof *unpacker, error);
    if (!unpacker)
        return nullptr;
    *unpacker = (struct unpacker){.intake.source = packed, .context = ZSTD_createDCtx()};
    if (!unpacker->context) {
        error_set(error, 0, "too little memory to unpack it; free some");
        free(unpacker);
        return nullptr;
    }
    // The window of zstd --long is accepted while there is plenty of memory for it.
    int window_log = ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound;
    for (uint64_t available = memory_available(); window_log > 27 && available >> window_log < 2;)
        window_log--;
    ZSTD_DCtx_setParameter(unpacker->context, ZSTD_d_windowLogMax, window_log);
    return source_from_producer(&producer, unpacker, UNKNOWN_SIZE, error);
}
