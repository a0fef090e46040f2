// A file that appears whole or not at all, even if the program is interrupted.
#pragma once

#include <limits.h>
#include <stdio.h>

#include "base/error.h"

// Calls `write_contents` on a temporary file, checks every write, and renames it to `path`. Errors name
// `path`. A device or a pipe is written as it is, and "-" is standard output.
typedef bool (*contents_writer)(FILE *out, const void *context, struct error *error);
bool staged_file_write(const char *path, contents_writer write_contents, const void *context,
                       struct error *error);

// The absolute name, with links followed, of the file that `path` would replace. Fails if it cannot be
// written.
bool staged_file_target(const char *path, char target[PATH_MAX], struct error *error);
