// What compare shares with its shards.
#pragma once

#include "commands/commands.h"
#include "compare/outcome.h"

// Fails if nothing was compared.
bool emit_outcome(struct printer *printer, const struct outcome *outcome, struct error *error);

bool emit_compare_partial(const struct options *options, struct printer *printer, struct error *error);
