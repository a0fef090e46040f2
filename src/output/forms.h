// The forms that a result takes. For printer.c, which picks one.
#pragma once

#include "output/channel.h"

bool print_json(struct printer *printer, const struct result *result, struct error *error);
bool print_table(struct printer *printer, const struct result *result, struct error *error);
bool print_chosen_fields(struct printer *printer, const struct result *result, struct error *error);
bool print_plot(struct printer *printer, const struct result *result, struct error *error);
bool write_chosen_field(struct printer *printer, const struct result *result, struct error *error);
