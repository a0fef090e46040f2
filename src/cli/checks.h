// The steps of options_parse() that follow the reading of the arguments.
#pragma once

#include "cli/options.h"

// Sets `files` from --files-from.
bool read_file_list(struct options *options, struct error *error);

// Refuses a --print that names no field of the command.
bool check_fields(const struct options *options, const struct command *command,
                  const struct command *commands, struct error *error);

// Refuses, before any work, a file to be written that cannot be, or that is an input or another output.
bool check_outputs(const struct options *options, struct error *error);
