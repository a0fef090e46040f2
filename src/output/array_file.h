// Writes an array in the format that the file's name says; "-" prints it.
#pragma once

#include "input/schema.h"

struct array_data {
    enum dtype dtype; // DTYPE_F64, DTYPE_I64 or DTYPE_U64
    struct shape shape;

    // Fills `out` with `count` elements from `first`, in row-major order. Called side by side.
    void (*read)(const void *context, uint64_t first, size_t count, void *out);
    const void *context;
};

// Fails unless the name gives a format that is written.
bool array_file_check_name(const char *path, struct error *error);

// The file appears whole or not at all: see staged_file.h.
bool array_file_write(const char *path, const struct array_data *array, unsigned threads,
                      struct error *error);
