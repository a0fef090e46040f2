// A shard's exact partial result, as a line of JSON, and the checks that a set of them is one whole run.
#pragma once

#include "cli/options.h"
#include "input/array.h"
#include "shard/words.h"

// What a command adds to the description of its input.
struct partial_body {
    struct words settings; // its own options, which every shard must share and `merge` reads back
    struct words state;    // what this shard computed
    bool has_own_files;    // it counts rows from the first of them: see share.h
};

// The arrays have been through stream_reduce(); `second` may be nullptr. Frees the body.
bool partial_print(const struct options *options, struct printer *printer, const struct array *first,
                   const struct array *second, struct partial_body *body, struct error *error);

// All the partials of one run.
struct partials {
    const char *command;
    size_t count;
    struct partial *shards;

    struct words *settings;
    struct read_options read_options; // only `columns` is set
    // As one run would have left them, but with nothing to read: only file, name, options, schema and
    // selection are set.
    struct array arrays[2];
    int array_count;
};

// Refuses a partial that is missing, repeated, damaged, or from another run. partials_free() follows either
// way.
bool partials_load(struct partials *partials, char *const *files, size_t file_count, struct error *error);
void partials_free(struct partials *partials);

struct words *partials_state(const struct partials *partials, size_t shard);

// The row that a shard calls 0.
uint64_t partials_first_row(const struct partials *partials, size_t shard);
// Call once the settings and every state have been read: fails if any of them did not make sense.
bool partials_check_read(const struct partials *partials, struct error *error);
