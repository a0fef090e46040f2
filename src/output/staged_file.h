// A file that appears whole or not at all, even if the program is interrupted.
#pragma once

#include <stdio.h>

#include "base/error.h"

// Calls `write_contents` on a temporary file, checks every write, and renames it to `path`. Errors name
// `path`.
typedef bool (*contents_writer)(FILE *out, const void *context, struct error *error);
bool staged_file_write(const char *path, contents_writer write_contents, const void *context,
                       struct error *error);
