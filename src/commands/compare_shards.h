// compare's partial result: written under --shard, and read back by `merge`.
#pragma once

#include "cli/options.h"

bool emit_compare_partial(const struct options *options, struct printer *printer, struct error *error);
