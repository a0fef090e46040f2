#include <cJSON.h>
#include <inttypes.h>
#include <stdlib.h>

#include "cli/built.h"
#include "shard/fields.h"
#include "target.h"

static uint64_t small_count(const cJSON *json, const char *name)
{
    double count = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(json, name));
    return count >= 0 && count < 1000 ? (uint64_t)count : 0;
}

static void reseal(cJSON *json)
{
    struct words parts[PART_COUNT] = {};
    for (int part = 0; part < PART_CHECKSUM; part++) {
        const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(json, part_names[part]));
        words_parse(&parts[part], text ? text : "");
    }
    char checksum[32];
    snprintf(checksum, sizeof checksum, "%" PRIx64,
             checksum_parts(parts, small_count(json, "shard"), small_count(json, "shards")));
    cJSON_DeleteItemFromObjectCaseSensitive(json, "partial");
    cJSON_AddStringToObject(json, "partial", ARRSTAT_VERSION);
    cJSON_DeleteItemFromObjectCaseSensitive(json, part_names[PART_CHECKSUM]);
    cJSON_AddStringToObject(json, part_names[PART_CHECKSUM], checksum);
    for (int part = 0; part < PART_COUNT; part++)
        words_free(&parts[part]);
}

void write_resealed_partials(FILE *out, const char *text)
{
    for (cJSON *json; (json = cJSON_ParseWithOpts(text, &text, false)); cJSON_Delete(json)) {
        if (cJSON_IsObject(json))
            reseal(json);
        char *line = cJSON_PrintUnformatted(json);
        fprintf(out, "%s\n", line ? line : "");
        free(line);
    }
}
