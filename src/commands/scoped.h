// A command with --by: it has the same fields for the whole array, for each column or for each row.
#pragma once

#include "commands/reducing.h"

struct scoped_result {
    const struct reduction *reduction;
    const struct scoped_command *command;
    uint64_t slot_elements; // missing ones too
    bool is_all_integers, has_names;
    uint64_t (*indices)[MAX_AXES]; // room for two, under SCOPE_ALL
};

struct scoped_command {
    const char *name;
    const struct statistic *statistic;
    // Fills in a slot's fields and returns their number.
    size_t (*describe)(const struct scoped_result *scoped, uint64_t slot, struct field *fields);
};

// `column` counts among those selected.
bool column_is_integer(const struct array *array, uint64_t column);

bool run_scoped(const struct scoped_command *command, const struct job *job, struct array *array,
                struct error *error);
bool merge_scoped(const struct scoped_command *command, struct partials *partials, struct printer *printer,
                  struct error *error);
