#include <cJSON.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/span.h"
#include "cli/built.h"
#include "shard/description.h"
#include "shard/fields.h"
#include "shard/partial.h"

struct partial {
    const char *file;
    uint64_t line;
    uint64_t shard, shards;
    uint64_t first_row;
    struct words parts[PART_COUNT];
};

static bool refuse(const struct partial *partial, const char *why, struct error *error)
{
    error_set(error, partial->line, "%s", why);
    return fail_in(error, partial->file);
}

static bool refuse_damaged(const struct partial *partial, struct error *error)
{
    return refuse(partial, "is not a whole partial result; run its shard again with --shard", error);
}

static bool read_count(const cJSON *json, const char *name, uint64_t *count)
{
    double number = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(json, name));
    TRY(number >= 0 && number <= 0x1p53);
    *count = (uint64_t)number;
    return true;
}

static const char *read_text(const cJSON *json, const char *name)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(json, name));
}

static bool read_partial(const cJSON *json, struct partial *partial, struct error *error)
{
    const char *version = read_text(json, "partial");
    if (version && strcmp(version, ARRSTAT_VERSION) != 0)
        return refuse(partial, "comes from another version of arrstat; run the shards and the merge with one",
                      error);
    bool is_whole = version && read_count(json, "shard", &partial->shard) &&
                    read_count(json, "shards", &partial->shards) && partial->shard < partial->shards;
    for (int part = 0; is_whole && part < PART_COUNT; part++) {
        const char *text = read_text(json, part_names[part]);
        if (text)
            words_parse(&partial->parts[part], text);
        is_whole = text && !partial->parts[part].has_failed;
    }
    return (is_whole && words_get(&partial->parts[PART_CHECKSUM]) ==
                            checksum_parts(partial->parts, partial->shard, partial->shards)) ||
           refuse_damaged(partial, error);
}

static bool add_partial(struct partials *partials, struct buffer *room, const char *file, uint64_t line,
                        struct span text, struct error *error)
{
    TRY(buffer_reserve(room, partials->count + 1, sizeof(struct partial), error));
    partials->shards = room->data;
    struct partial *partial = &partials->shards[partials->count++];
    *partial = (struct partial){.file = file, .line = line};
    const char *end = text.data;
    cJSON *json = cJSON_ParseWithLengthOpts(text.data, text.size, &end, false);
    // More on the line would be a partial that is never merged.
    bool fills_line = json && text.data + text.size - end <= (text.data[text.size - 1] == '\r');
    bool is_read = fills_line ? read_partial(json, partial, error) : refuse_damaged(partial, error);
    cJSON_Delete(json);
    return is_read;
}

static bool add_file(struct partials *partials, struct buffer *room, const char *file, struct error *error)
{
    struct source *source = source_open(file, error);
    struct span rest = {};
    bool is_read = source && source_peek(source, SIZE_MAX, &rest, error) &&
                   (rest.size || fail(error, "is empty; run its shard again"));
    for (uint64_t line = 1; is_read && rest.size; line++) {
        struct span text = take_until(&rest, '\n');
        is_read = !text.size || add_partial(partials, room, file, line, text, error);
    }
    source_close(source);
    return is_read || fail_in(error, file);
}

static bool check_same_run(const struct partial *first, const struct partial *other, struct error *error)
{
    if (other->shards != first->shards)
        return refuse(other, "is from a run with another number of shards; merge the partials of one run",
                      error);
    if (!words_equal(&first->parts[PART_OPTIONS], &other->parts[PART_OPTIONS]) ||
        !words_equal(&first->parts[PART_SETTINGS], &other->parts[PART_SETTINGS]))
        return refuse(other, "is from another command or other options; merge the partials of one run",
                      error);
    return (words_equal(&first->parts[PART_INPUT], &other->parts[PART_INPUT]) &&
            words_equal(&first->parts[PART_CHUNKS], &other->parts[PART_CHUNKS])) ||
           refuse(other, "is from another input; give every shard the same name, bytes and modification time",
                  error);
}

static int compare_shards(const void *a, const void *b)
{
    uint64_t left = ((const struct partial *)a)->shard;
    uint64_t right = ((const struct partial *)b)->shard;
    return (left > right) - (left < right);
}

static bool check_complete(struct partials *partials, struct error *error)
{
    if (!partials->count)
        return fail(error, "there are no partial results; give what the shards printed");
    for (size_t i = 1; i < partials->count; i++)
        TRY(check_same_run(&partials->shards[0], &partials->shards[i], error));
    qsort(partials->shards, partials->count, sizeof *partials->shards, compare_shards);
    uint64_t shards = partials->shards->shards;
    for (uint64_t i = 0; i < larger(shards, partials->count); i++) {
        const struct partial *partial = i < partials->count ? &partials->shards[i] : nullptr;
        if (!partial || partial->shard > i)
            return fail(error, "shard %" PRIu64 "/%" PRIu64 " is missing; run it, and merge all the partials",
                        i, shards);
        if (partial->shard < i)
            return fail_at(error, partial->line,
                           "shard %" PRIu64 "/%" PRIu64 " is repeated; give each partial once",
                           partial->shard, shards) ||
                   fail_in(error, partial->file);
    }
    return true;
}

static bool rebuild_input(struct partials *partials, struct error *error)
{
    struct words *input = &partials->shards->parts[PART_INPUT];
    words_get(input); // the files' identity
    bool has_own_files = words_get(input);
    TRY(rebuild_array(input, &partials->arrays[0], error));
    bool is_paired = words_remain(input);
    TRY(!is_paired || rebuild_array(input, &partials->arrays[1], error));
    partials->array_count = is_paired ? 2 : 1;
    for (size_t i = 0; i < partials->count; i++) {
        struct partial *partial = &partials->shards[i];
        struct words *findings = &partial->parts[PART_FINDINGS];
        partial->first_row = has_own_files ? partials->arrays->schema.shape.sizes[0] : 0;
        for (int side = 0; side <= is_paired && !input->has_failed; side++) {
            struct array *array = &partials->arrays[side];
            uint64_t count;
            apply_findings(findings, partial->first_row, array);
            findings->has_failed |= i + 1 == partials->count && !shape_count(&array->schema.shape, &count);
        }
        if (input->has_failed || findings->has_failed)
            return refuse_damaged(partial, error);
    }
    return true;
}

bool partials_load(struct partials *partials, char *const *files, size_t file_count, struct error *error)
{
    *partials = (struct partials){};
    struct buffer room = {};
    for (size_t i = 0; i < file_count; i++)
        TRY(add_file(partials, &room, files[i], error));
    TRY(check_complete(partials, error));
    partials->command = words_get_span(&partials->shards->parts[PART_OPTIONS]).data;
    partials->read_options.columns = words_get_span(&partials->shards->parts[PART_OPTIONS]).data;
    partials->arrays[0].options = partials->arrays[1].options = &partials->read_options;
    partials->settings = &partials->shards->parts[PART_SETTINGS];
    return partials->command ? rebuild_input(partials, error) : refuse_damaged(partials->shards, error);
}

struct words *partials_state(const struct partials *partials, size_t shard)
{
    return &partials->shards[shard].parts[PART_STATE];
}

uint64_t partials_first_row(const struct partials *partials, size_t shard)
{
    return partials->shards[shard].first_row;
}

bool partials_check_read(const struct partials *partials, struct error *error)
{
    for (size_t i = 0; i < partials->count; i++) {
        const struct words *state = partials_state(partials, i);
        if (partials->settings->has_failed || state->has_failed || words_remain(state))
            return refuse_damaged(&partials->shards[i], error);
    }
    return true;
}

void partials_free(struct partials *partials)
{
    for (size_t i = 0; i < partials->count; i++)
        for (int part = 0; part < PART_COUNT; part++)
            words_free(&partials->shards[i].parts[part]);
    free(partials->shards);
    array_close(&partials->arrays[0]);
    array_close(&partials->arrays[1]);
}
