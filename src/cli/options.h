// The command line, parsed and checked.
#pragma once

#include "compare/options.h"
#include "engine/engine.h"
#include "input/options.h"
#include "output/printer.h"
#include "reduce/scope.h"

enum joining { JOIN_NONE, JOIN_CONCAT, JOIN_STACK };

struct mean3_options {
    const char *pair;
    bool keep_zeros;
};

struct lu_options {
    const char *factors, *pivots, *perm, *solve;
    bool check;
};

struct options {
    const char *command;
    char **files; // with --files-from expanded; "-" if none was given
    size_t file_count;
    const char *files_from;
    bool null_separated;
    char *list_text; // behind `files`, under --files-from
    struct buffer list_names;
    enum joining joining;
    enum scope scope; // --by, or the command's default
    bool verbose, wants_help, wants_version;

    struct read_options read;
    struct engine engine;
    struct output_options output;
    struct mean3_options mean3;
    struct compare_options compare;
    struct lu_options lu;
};

// A command takes every option of the groups that it names.
enum option_group {
    GROUP_COMMON = 1 << 0,
    GROUP_INPUT = 1 << 1,
    GROUP_RAW = 1 << 2,
    GROUP_TEXT = 1 << 3,
    GROUP_JOIN = 1 << 4,
    GROUP_SHARD = 1 << 5,
    GROUP_SCOPE = 1 << 6,
    GROUP_PLOT = 1 << 7,
    GROUP_MEAN3 = 1 << 8,
    GROUP_COMPARE = 1 << 9,
    GROUP_LU = 1 << 10,
    GROUPS_READING = GROUP_COMMON | GROUP_INPUT | GROUP_RAW | GROUP_TEXT,
};

struct command {
    const char *name, *operands, *summary;
    enum status (*run)(const struct options *options, struct printer *printer);
    unsigned groups;
    enum scope scope;     // without --by
    const char *fields;   // what --print may name, separated by spaces; nullptr for those of any command
    const char *examples; // a line each
};

// `commands` ends with one that has no name. `*command` is nullptr if only --help or --version was given.
// Call options_free() whatever the outcome.
bool options_parse(int count, char **arguments, const struct command *commands,
                   const struct command **command, struct options *options, struct error *error);
void options_free(struct options *options);

// The first option given that writes a file, such as "--output", or nullptr.
const char *options_file_writer(const struct options *options);
