// Readers that are shared objects, so that only a run that needs their library pays for loading it. A module
// defines `module_reader`, and may call the functions that exports.list names.
#pragma once

#include "input/formats/reader.h"

extern const struct reader module_reader;

// Looks beside the program, as in a build folder, and then where modules are installed. Never unloads.
bool module_load(const char *name, const struct reader **reader, struct error *error);
