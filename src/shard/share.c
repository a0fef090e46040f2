#include "shard/share.h"

#include "input/input.h"

bool share_files(const struct options *options, struct share *share)
{
    const struct shard *shard = &options->engine.shard;
    size_t count = options->file_count;
    // A second set of points would have to be read from a row that no shard knows.
    TRY(shard->count && options->joining == JOIN_CONCAT && count >= shard->count && !options->mean3.pair);

    uint128 total = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bytes = input_file_size(options->files[i]);
        TRY(bytes != UNKNOWN_SIZE);
        total += bytes;
    }

    // A file goes to the shard that its middle lies in, as long as each shard gets one.
    uint64_t owner = 0;
    uint128 before = 0;
    *share = (struct share){0, 0};
    for (size_t i = 0; i < count && owner <= shard->index; i++) {
        uint64_t bytes = input_file_size(options->files[i]);
        bool is_past_owner = (2 * before + bytes) * shard->count >= 2 * total * (owner + 1);
        size_t owners_after = shard->count - 1 - owner;
        owner += i && owners_after && (is_past_owner || count - i == owners_after);
        share->first += owner < shard->index;
        share->count += owner == shard->index;
        before += bytes;
    }
    return true;
}
