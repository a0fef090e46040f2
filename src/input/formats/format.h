// What a format provides, and the table that finds it.
#pragma once

#include "input/input.h"

// One of a file's named arrays.
struct member {
    char *name;
    const void *entry; // the reader's
};

struct reader {
    // Only for a file of named arrays, which is then mapped at input->source: calls input_add_member() for
    // each. `close` gets input->state, even if this fails.
    bool (*list)(struct input *input, struct error *error);
    void (*close)(void *state);

    // Sets the decoder up. A named array also sets array->source; any other has no `member`.
    bool (*open)(struct input *input, const struct member *member, struct array *array, struct error *error);
};

struct format {
    const char *name;
    const char *extensions; // with a blank after each

    // How the file starts. Under six bytes, raw data or text may start the same way by chance.
    struct span signature;
    bool (*probe)(struct span head); // for a signature that is not a fixed prefix

    // One of these is set.
    const struct reader *reader;
    const char *module; // a reader whose library is slow to load: see module.h
    struct source *(*unpack)(struct source *packed, struct error *error); // borrows `packed`
    const char *refusal;                                                  // what it is, and how to convert it
};

extern const struct format *const csv_format, *const raw_format;

// By the bytes at the source's position, else by `name`. Binary data of no known format is raw.
bool format_detect(struct source *source, struct span name, const struct read_options *options,
                   const struct format **format, struct error *error);

bool name_has_extension(struct span name, const char *extensions);

// NULL if the name's extension is of no format.
const struct format *format_of_name(struct span name);
bool format_parse(const char *name, const struct format **format, struct error *error);

// For readers.
bool input_add_member(struct input *input, struct span name, const void *entry, struct error *error);

// Makes the array read from `source`, and keeps the source it had open for as long as the input. False if
// `source` is NULL.
bool input_replace_source(struct input *input, struct array *array, struct source *source);
