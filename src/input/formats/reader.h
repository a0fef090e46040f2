// What a format provides, and what it may ask of the input.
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

bool input_add_member(struct input *input, struct span name, const void *entry, struct error *error);

// Makes the array read from `source`, and keeps the source it had open for as long as the input. False if
// `source` is nullptr.
bool input_replace_source(struct input *input, struct array *array, struct source *source);
// Each of `extensions` has a blank after it.
bool name_has_extension(struct span name, const char *extensions);
