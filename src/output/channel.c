#include "output/channel.h"

struct channel {
    struct printer *printer;
    enum passage passage;
    struct span heading;
};

static void printer_write(struct printer *printer, enum passage passage, struct span text)
{
    if (printer->divert)
        printer->divert(printer->divert_context, passage, text);
    else
        console_write(passage, text);
}

static bool write_to_channel(void *context, struct span text, struct error *error)
{
    struct channel *channel = context;
    if (channel->heading.size)
        printer_write(channel->printer, PASSAGE_HEADING, channel->heading);
    channel->heading.size = 0;
    printer_write(channel->printer, channel->passage, text);
    return console_check(error);
}

bool printer_write_items(struct printer *printer, enum passage passage, struct span heading,
                         const struct items *items, struct error *error)
{
    struct channel channel = {printer, passage, heading};
    return write_pages(items, (struct destination){write_to_channel, &channel}, printer->threads, error);
}

static ssize_t write_report_text(void *printer, const char *text, size_t size)
{
    printer_write(printer, PASSAGE_TEXT, (struct span){text, size});
    return (ssize_t)size;
}

bool printer_settle(const struct printer *printer, struct error *error)
{
    if (!printer->divert)
        console_settle();
    return console_check(error);
}

bool printer_write_text(struct printer *printer, report_writer write, const void *context,
                        struct error *error)
{
    FILE *out = fopencookie(printer, "w", (cookie_io_functions_t){.write = write_report_text});
    if (!out)
        return fail_to_write(error);
    write(context, out);
    fclose(out);
    return printer_settle(printer, error);
}
