// What takes the tiles of the streaming loop, on either engine.
#pragma once

#include "common/tile.h"

struct CUstream_st;

// With two arrays, `tiles` holds two of the same region and dtype (both widened if the arrays' types differ).
// Tiles are never empty, and arrive in any order.
struct reducer {
    bool ignores_rows, wants_spellings, wants_whole_rows, takes_unaligned,
        goes_down_columns; // see struct tiling

    // Optional. Called once the arrays are started; `workers` bounds `worker` below.
    bool (*start)(void *state, unsigned workers, struct error *error);

    // Called side by side. The GPU engine calls it too, for tiles with residues or spellings.
    bool (*consume)(void *state, unsigned worker, const struct tile *tiles, struct error *error);

    // Called one at a time. A tile on the card is contiguous and starts on a 256-byte boundary; it lives
    // until the work queued on `stream` is done. consume_on_gpu should only queue.
    bool (*start_on_gpu)(void *state, struct CUstream_st *stream, struct error *error);
    bool (*consume_on_gpu)(void *state, const struct tile *tiles, struct CUstream_st *stream,
                           struct error *error);
    // Merges what the card holds into `state`. Not called after a failure: the state's owner frees the card's
    // memory.
    bool (*finish_on_gpu)(void *state, struct CUstream_st *stream, struct error *error);
};
