// Prints results as a table, a report, chosen fields or JSON, or writes one field as an array.
#pragma once

#include "output/result.h"

// All zeros is the default.
struct output_options {
    bool json;
    const char *print;  // --print, as typed
    const char *output; // --output
    bool with_filename, no_heading, quiet, plot;
};

struct printer;

bool printer_emit(struct printer *printer, const struct result *result, struct error *error);
