// A decompressor's view of the packed bytes.
#pragma once

#include "base/scan.h"
#include "input/source.h"

struct intake {
    struct source *source;
    struct span rest; // the decompressor takes from its front
    size_t offered;
};

// Leaves more in `rest` than any gzip header needs, or all that remains.
static inline bool intake_refill(struct intake *intake, struct error *error)
{
    if (intake->rest.size >= 80 * KIB)
        return true;
    uint64_t skipped;
    TRY(source_skip(intake->source, intake->offered - intake->rest.size, &skipped, error));
    TRY(source_peek(intake->source, 512 * KIB, &intake->rest, error));
    intake->offered = intake->rest.size;
    return true;
}
