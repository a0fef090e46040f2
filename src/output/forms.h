// The forms that a result takes. For printer.c, which picks one.
#pragma once

#include "output/pages.h"
#include "output/printer.h"

bool print_json(struct printer *printer, const struct result *result, struct error *error);
bool print_table(struct printer *printer, const struct result *result, struct error *error);
bool print_chosen_fields(struct printer *printer, const struct result *result, struct error *error);
bool print_plot(struct printer *printer, const struct result *result, struct error *error);
bool write_chosen_field(struct printer *printer, const struct result *result, struct error *error);

bool printer_write_text(struct printer *printer, report_writer write, const void *context,
                        struct error *error);

// The heading, which may be empty, waits for the first items, so that a failure prints neither.
bool printer_write_items(struct printer *printer, enum passage passage, struct span heading,
                         const struct items *items, struct error *error);
