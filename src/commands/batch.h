// Runs a command on each array of each file, with results and messages in the order of the arguments.
#pragma once

#include "cli/options.h"
#include "input/array.h"

struct job {
    const struct options *options;
    struct engine engine; // this array's share of options->engine
    struct printer *printer;
    bool has_own_files; // the array is all of a shard's share, so `engine` has no shard
};

// Gets an open array that has not been started. Sets `*status` only to STATUS_NO; false means trouble.
typedef bool (*array_task)(const struct job *job, struct array *array, enum status *status,
                           struct error *error);

enum status run_on_each_array(const struct options *options, struct printer *printer, array_task task);
