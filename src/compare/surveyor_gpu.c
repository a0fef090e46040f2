#include "compare/surveyor.h"
#include "cuda/compare.h"

static bool survey(struct surveyor *surveyor, const struct tile *tiles, const struct pair_rules *rules,
                   double bar, struct surveyed_part *parts, size_t count, struct error *error)
{
    return gpu_survey(tiles, rules, bar, parts, count, surveyor->stream, error);
}

static bool download(struct surveyor *surveyor, struct tile *tiles, struct error *error)
{
    return gpu_download_tiles(tiles, &surveyor->downloaded, surveyor->stream, error);
}

bool gpu_surveyor(struct surveyor *surveyor, struct CUstream_st *stream, struct error *error)
{
    *surveyor = (struct surveyor){.survey = survey,
                                  .download = download,
                                  .capacity = GPU_SURVEY_CAPACITY,
                                  .grain = 8192,
                                  .leaf = 256,
                                  .stream = stream};
    return gpu_survey_room(&surveyor->room, &surveyor->fan_out, error);
}
