// The command line, parsed and checked.
#pragma once

#include "engine/engine.h"
#include "input/options.h"
#include "output/printer.h"

enum scope { SCOPE_ALL, SCOPE_COLUMN, SCOPE_ROW };
enum joining { JOIN_NONE, JOIN_CONCAT, JOIN_STACK };

struct mean3_options {
    const char *pair;
    bool keep_zeros;
};

struct compare_options {
    double atol, rtol; // finite, and not negative
    bool has_ulp;
    uint64_t ulp;
    bool bitwise;
    const char *allow; // as typed: N or P%
    uint64_t first;
    bool has_expected_dtype;
    enum dtype expected_dtype;
    const char **includes, **excludes; // each ends with NULL
    const char *junit;
    bool map;
};

struct lu_options {
    const char *factors, *pivots, *perm, *solve;
    bool check;
};

struct options {
    const char *command;
    char **files; // with --files-from expanded; "-" if none was given
    size_t file_count;
    enum joining joining;
    enum scope scope; // --by, or the command's default

    struct read_options read;
    struct engine engine;
    struct output_options output;
    struct mean3_options mean3;
    struct compare_options compare;
    struct lu_options lu;
};
