// An outcome of compare, as a result for the printer.
#pragma once

#include "compare/outcome.h"
#include "output/printer.h"

// Always false.
bool refuse_nothing(const char *file, struct error *error);
// These fail if a lone pair had nothing to compare.
bool check_outcome(const struct outcome *outcome, struct error *error);
bool emit_outcome(struct printer *printer, const struct outcome *outcome, struct error *error);
