// A file argument: finds its format, unpacks it, and lists its arrays.
#pragma once

#include <sys/stat.h>

#include "input/array.h"

struct format;
struct reader;

struct input {
    char *file;             // as typed, less any :NAME
    struct span inner_name; // less the packing's extension too
    const struct read_options *options;
    const struct format *format;
    const struct format *packing; // gzip or zstd around it, or nullptr
    const struct reader *reader;

    // The arrays that were asked for, in order of name. A file without names has one, and `names` is nullptr.
    size_t count;
    char **names;
    bool picked_by_name; // FILE:NAME without a glob

    // The last array failed to open only because it holds no numbers, but strings or objects. A reduction
    // that did not pick it by name notes the message and goes on.
    bool lacks_numbers;

    struct buffer members; // a struct member for each name

    struct source *file_source;
    struct source *source; // after unpacking
    void *state;           // the format's
};

// `argument` is FILE, FILE:NAME or "-". Errors name the file. `options` must outlive the input. On failure
// there is nothing to close.
bool input_open(struct input *input, const char *argument, const struct read_options *options,
                struct error *error);

// Opens one array, with --shape and --columns applied. Close it before opening the next, and before the
// input. On failure there is nothing to close.
bool input_open_array(struct input *input, size_t index, struct array *array, struct error *error);
void input_close(struct input *input);
// The last step of opening an array: --shape and --columns.
bool input_apply_options(struct array *array, struct error *error);

// Of the file that an argument names. The size is 0 if there is none, and UNKNOWN_SIZE if it cannot be opened
// twice, as a pipe cannot.
bool input_stat(const char *argument, struct stat *status);
uint64_t input_file_size(const char *argument);

// Whether a file that was not named outright, as in a directory, is meant as an array, by its signature or
// name.
bool input_is_array(const char *path, const struct read_options *options);
