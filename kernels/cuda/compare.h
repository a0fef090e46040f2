// Sums up how rectangles of two tiles on the card differ. Valid as C and as CUDA.
#pragma once

#include "common/tolerance.h"

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st;

#define GPU_SURVEY_CAPACITY 8192

// Room for GPU_SURVEY_CAPACITY parts that both host and card can reach; the calling thread keeps it for good.
// `*enough` parts keep the card busy.
bool gpu_survey_room(struct surveyed_part **parts, size_t *enough, struct error *error);

// Fills in the summaries of parts that lie in that room, and waits for them.
bool gpu_survey(const struct tile *tiles, const struct pair_rules *rules, double bar,
                struct surveyed_part *parts, size_t count, struct CUstream_st *stream, struct error *error);

// Copies both tiles into `buffer`, and points them there.
bool gpu_download_tiles(struct tile *tiles, struct buffer *buffer, struct CUstream_st *stream,
                        struct error *error);

#ifdef __cplusplus
}
#endif
