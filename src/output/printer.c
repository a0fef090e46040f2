#include "output/printer.h"

#include "output/forms.h"

static bool writes_field(const struct output_options *options)
{
    return options->output && !options->output_is_taken;
}

bool printer_report(struct printer *printer, report_writer report, const void *context, struct error *error)
{
    const struct output_options *options = printer->options;
    return options->quiet || options->json || options->print || writes_field(options) ||
           printer_write_text(printer, report, context, error);
}

static bool print(struct printer *printer, const struct result *result, struct error *error)
{
    const struct output_options *options = printer->options;
    if (options->json)
        return print_json(printer, result, error);
    if (writes_field(options))
        return true;
    if (options->plot)
        return print_plot(printer, result, error);
    if (options->print)
        return print_chosen_fields(printer, result, error);
    if (result->report)
        return printer_write_text(printer, result->report, result->report_context, error);
    return print_table(printer, result, error);
}

bool printer_emit(struct printer *printer, const struct result *result, struct error *error)
{
    if (writes_field(printer->options))
        TRY(write_chosen_field(printer, result, error));
    return printer->options->quiet || (print(printer, result, error) && printer_settle(printer, error));
}
