// The files under a directory.
#pragma once

#include "base/memory.h"

struct folder {
    struct buffer paths; // relative to the directory, and sorted
    size_t count;
};

bool is_folder(const char *path);

// Follows links. What cannot be looked into is listed like a file, so that it fails when it is opened.
// folder_free() follows, whatever this returns.
bool folder_list(const char *path, struct folder *folder, struct error *error);
void folder_free(struct folder *folder);
