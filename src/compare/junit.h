// A JUnit XML report, with a test case for each pair.
#pragma once

#include "compare/report.h"

struct written_text {
    struct buffer bytes; // with a NUL after them
    size_t size;
};

// All zeros is a report with no cases.
struct junit {
    FILE *cases;
    struct written_text text;
    bool has_failed; // memory ran out
};

void junit_add_outcome(struct junit *junit, const char *name, const struct outcome *outcome);
void junit_add_error(struct junit *junit, const char *name, const struct error *error);

// Frees the cases.
bool junit_write(struct junit *junit, const char *path, const struct totals *totals, struct error *error);
