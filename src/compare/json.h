// Compares two JSON or JSON Lines files leaf by leaf.
#pragma once

#include "compare/filter.h"
#include "compare/operands.h"
#include "compare/outcome.h"

// What an outcome points to. All zeros is empty.
struct json_findings {
    struct findings findings;
    struct buffer paths;
};

// The outcome's `options` and `label` are set. json_findings_free() follows, whatever this returns.
bool compare_json(struct operand *operands, enum choice choice, struct json_findings *found,
                  struct outcome *outcome, struct error *error);
void json_findings_free(struct json_findings *found);
