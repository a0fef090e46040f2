#include "compare/surveyor.h"
#include "cuda/compare.h"

static bool survey(struct surveyor *surveyor, const struct tile *tiles, const struct pair_rules *rules,
                   double bar, struct surveyed_part *parts, size_t count, struct error *error)
{
    return gpu_survey(tiles, rules, bar, parts, count, surveyor->stream, error);
}

static bool download(struct surveyor *surveyor, struct tile *tiles, struct error *error)
{
    struct gpu_survey_room *room = (struct gpu_survey_room *)surveyor->room;
    size_t size = 2 * tiles->region.lines * tiles->region.width * dtype_size(tiles->dtype);
    if (size <= sizeof room->download)
        return gpu_download_tiles(tiles, room->download, surveyor->stream, error);
    return buffer_reserve(&surveyor->downloaded, size, 1, error) &&
           gpu_download_tiles(tiles, surveyor->downloaded.data, surveyor->stream, error);
}

bool gpu_surveyor(struct surveyor *surveyor, struct CUstream_st *stream, struct error *error)
{
    struct gpu_survey_room *room;
    size_t enough;
    TRY(gpu_survey_prepare(&room, &enough, error));
    *surveyor = (struct surveyor){.survey = survey,
                                  .download = download,
                                  .room = room->parts,
                                  .capacity = GPU_SURVEY_CAPACITY,
                                  .fan_out = enough,
                                  .grain = GPU_SURVEY_LEAF,
                                  .leaf = GPU_SURVEY_LEAF,
                                  .stream = stream};
    return true;
}
