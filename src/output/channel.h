// Takes what a form writes to the console, or to where the printer is diverted.
#pragma once

#include "output/pages.h"
#include "output/printer.h"

bool printer_write_text(struct printer *printer, report_writer write, const void *context,
                        struct error *error);

// The heading, which may be empty, waits for the first items, so that a failure prints neither.
bool printer_write_items(struct printer *printer, enum passage passage, struct span heading,
                         const struct items *items, struct error *error);
// After each result.
bool printer_settle(const struct printer *printer, struct error *error);
