// Sums up how rectangles of two tiles on the card differ. Valid as C and as CUDA.
#pragma once

#include "common/tolerance.h"

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st;

#define GPU_SURVEY_CAPACITY 2048
#define GPU_SURVEY_LEAF 8192

// Memory that both host and card can reach.
struct gpu_survey_room {
    struct surveyed_part parts[GPU_SURVEY_CAPACITY];
    double download[2 * 2 * GPU_SURVEY_LEAF];
};

// The calling thread keeps its room for good. `*enough` parts keep the card busy.
bool gpu_survey_prepare(struct gpu_survey_room **room, size_t *enough, struct error *error);

// Fills in the summaries of parts that lie in the room, and waits for them.
bool gpu_survey(const struct tile *tiles, const struct pair_rules *rules, double bar,
                struct surveyed_part *parts, size_t count, struct CUstream_st *stream, struct error *error);

// Copies both tiles to the host, and points them there.
bool gpu_download_tiles(struct tile *tiles, void *into, struct CUstream_st *stream, struct error *error);

#ifdef __cplusplus
}
#endif
