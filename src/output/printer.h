// Prints results as a table, a report, chosen fields or JSON, or writes one field as an array.
#pragma once

#include "output/console.h"
#include "output/result.h"

// All zeros is the default.
struct output_options {
    bool json;
    const char *print;    // --print, as typed
    const char *output;   // --output
    bool output_is_taken; // the command writes something of its own there
    bool with_filename, no_heading, quiet, plot;
};

struct printer {
    const struct output_options *options;
    unsigned threads;
    bool has_several_files, has_several_arrays; // the table then gets a column for them
    bool has_written_output;

    // Optional. Gets what would go to the console, so that it can be put in order.
    void (*divert)(void *context, enum passage passage, struct span text);
    void *divert_context;
};

bool printer_emit(struct printer *printer, const struct result *result, struct error *error);

// Prints text that belongs to no one result, unless the options ask for something other than reports.
bool printer_report(struct printer *printer, report_writer report, const void *context, struct error *error);
