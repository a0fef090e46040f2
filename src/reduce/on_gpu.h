// Feeds the GPU's kernels. The card holds a window of the slots, which is merged into the host's when it
// moves.
#pragma once

#include "reduce/assignment.h"

// `state` is a struct reduction.
bool card_window_open(void *state, struct CUstream_st *stream, struct error *error);
bool card_window_consume(void *state, const struct tile *tiles, struct CUstream_st *stream,
                         struct error *error);
bool card_window_drain(void *state, struct CUstream_st *stream, struct error *error);
void card_window_free(struct card_window *window);
