#include <stdlib.h>

#include "cli/built.h"
#include "shard/description.h"
#include "shard/fields.h"
#include "shard/partial.h"

static bool print_parts(const struct options *options, struct printer *printer, const char *file,
                        const struct words *parts, struct error *error)
{
    enum { LEADING = 3 };
    struct field fields[LEADING + PART_COUNT] = {
        {"partial", text_value(ARRSTAT_VERSION)},
        {"shard", integer_value(options->engine.shard.index)},
        {"shards", integer_value(options->engine.shard.count)},
    };
    char *texts[PART_COUNT] = {};
    bool printed = true;
    for (int part = 0; printed && part < PART_COUNT; part++) {
        printed = (texts[part] = words_spell(&parts[part], error));
        fields[LEADING + part] = (struct field){part_names[part], text_value(printed ? texts[part] : "")};
    }
    struct result result = {
        .command = options->command, .file = file, .fields = fields, .field_count = COUNT_OF(fields)};
    printed = printed && printer_emit(printer, &result, error);
    for (int part = 0; part < PART_COUNT; part++)
        free(texts[part]);
    return printed;
}

bool partial_print(const struct options *options, struct printer *printer, const struct array *first,
                   const struct array *second, struct partial_body *body, struct error *error)
{
    struct words parts[PART_COUNT] = {[PART_SETTINGS] = body->settings, [PART_STATE] = body->state};
    bool has_own_files = body->has_own_files;
    *body = (struct partial_body){};
    words_put_text(&parts[PART_OPTIONS], options->command);
    describe_options(&parts[PART_OPTIONS], &options->read);
    words_put(&parts[PART_OPTIONS], options->joining);
    describe_files(&parts[PART_INPUT], options->files, options->file_count);
    words_put(&parts[PART_INPUT], has_own_files);
    const struct array *arrays[] = {first, second};
    for (int side = 0; side < (second ? 2 : 1); side++) {
        if (!has_own_files)
            describe_chunks(&parts[PART_CHUNKS], arrays[side]);
        describe_array(&parts[PART_INPUT], arrays[side]);
        describe_findings(&parts[PART_FINDINGS], arrays[side]);
    }
    const struct shard *shard = &options->engine.shard;
    words_put(&parts[PART_CHECKSUM], checksum_parts(parts, shard->index, shard->count));

    bool printed = print_parts(options, printer, first->file, parts, error);
    for (int part = 0; part < PART_COUNT; part++)
        words_free(&parts[part]);
    return printed;
}
