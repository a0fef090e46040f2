// --help and --version, on standard output.
#pragma once

#include "cli/options.h"

void print_overview(const struct command *commands);
void print_command_help(const struct command *command);
void print_version(void);
