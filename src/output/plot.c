// --plot: a listing as a chart. Each column of the chart spans the least and the greatest value of the
// entries that it stands for, so that a single hot pixel shows however long the profile is.
#include <inttypes.h>

#include "base/parallel.h"
#include "output/fields.h"
#include "output/forms.h"

#define HEIGHT 12 // lines, of two dots each
#define LABEL_WIDTH 13
#define MOST_BINS 512
#define WIDEST_BIN 8

struct bin {
    double low, high; // the wrong way round if it has no finite value
    uint64_t undrawn;
};

struct plot {
    const struct result *result;
    const char *drawn; // as --print would name them
    size_t fields[MAX_ENTRY_FIELDS], field_count;
    size_t bin_count, bin_width;
    struct bin bins[MOST_BINS], all;
};

static void extend(struct bin *bin, struct bin other)
{
    *bin = (struct bin){fmin(bin->low, other.low), fmax(bin->high, other.high), bin->undrawn + other.undrawn};
}

static bool fill_bin(void *context, uint64_t index, unsigned, struct error *)
{
    struct plot *plot = context;
    const struct listing *listing = &plot->result->listing;
    struct bin bin = {INFINITY, -INFINITY, 0};
    uint64_t end = (uint64_t)((uint128)listing->count * (index + 1) / plot->bin_count);
    for (uint64_t at = (uint64_t)((uint128)listing->count * index / plot->bin_count); at < end; at++) {
        struct field entry[MAX_ENTRY_FIELDS];
        listing->entry(listing->context, at, entry);
        for (size_t i = 0; i < plot->field_count; i++) {
            const struct value *value = &entry[plot->fields[i]].value;
            double real = value->kind == VALUE_INTEGER ? (double)value->integer
                          : value->kind == VALUE_FLOAT ? value->real
                                                       : NAN;
            if (isfinite(real))
                extend(&bin, (struct bin){real, real, 0});
            else
                bin.undrawn++;
        }
    }
    plot->bins[index] = bin;
    return true;
}

static int dot_of(const struct plot *plot, double value)
{
    // Halved, since the range itself could overflow.
    double range = plot->all.high / 2 - plot->all.low / 2;
    return range > 0 ? (int)round((value / 2 - plot->all.low / 2) / range * (2 * HEIGHT - 1)) : 0;
}

static void draw_line(const struct plot *plot, int line, FILE *out)
{
    static const char *const blocks[] = {" ", "▄", "▀", "█"};
    if (line == HEIGHT - 1 || !line)
        fprintf(out, "%*.6g ┤", LABEL_WIDTH, line ? plot->all.high : plot->all.low);
    else
        fprintf(out, "%*s │", LABEL_WIDTH, "");
    int blanks = 0;
    for (size_t x = 0; x < plot->bin_count * plot->bin_width; x++) {
        const struct bin *bin = &plot->bins[x / plot->bin_width];
        int dots = 0;
        for (int half = 0; half < 2 && bin->low <= bin->high; half++)
            dots |= (dot_of(plot, bin->low) <= 2 * line + half && 2 * line + half <= dot_of(plot, bin->high))
                    << half;
        if (dots)
            fprintf(out, "%*s%s", blanks, "", blocks[dots]);
        blanks = dots ? 0 : blanks + 1;
    }
    fputc('\n', out);
}

// An entry's first field is its column or row.
static void draw_axis(const struct plot *plot, FILE *out)
{
    const struct listing *listing = &plot->result->listing;
    int width = (int)(plot->bin_count * plot->bin_width);
    fprintf(out, "%*s └", LABEL_WIDTH, "");
    for (int x = 0; x < width; x++)
        fputs("─", out);
    struct field first[MAX_ENTRY_FIELDS], last[MAX_ENTRY_FIELDS];
    listing->entry(listing->context, 0, first);
    listing->entry(listing->context, listing->count - 1, last);
    fprintf(out, "\n%*s  ", LABEL_WIDTH, first->name);
    int used = fprintf(out, "%" PRIu64, (uint64_t)first->value.integer);
    if (listing->count > 1)
        fprintf(out, " %*" PRIu64, width > used ? width - used - 1 : 0, (uint64_t)last->value.integer);
    fputc('\n', out);
}

static void draw(const void *context, FILE *out)
{
    const struct plot *plot = context;
    const struct result *result = plot->result;
    print_array_name(result->file, result->array, out);
    fprintf(out, ": %s of %" PRIu64 " %s", plot->drawn, result->listing.count, result->listing.name);
    if (plot->all.undrawn)
        fprintf(out, " (%" PRIu64 " absent or not finite)", plot->all.undrawn);
    fputc('\n', out);
    if (plot->all.low > plot->all.high)
        return;
    for (int line = plot->all.low < plot->all.high ? HEIGHT : 1; line--;)
        draw_line(plot, line, out);
    draw_axis(plot, out);
}

bool print_plot(struct printer *printer, const struct result *result, struct error *error)
{
    if (!result->listing.name)
        return fail(error, "--plot needs a profile to draw; use --by column or --by row");
    struct plot plot = {result, printer->options->print, .all = {INFINITY, -INFINITY, 0}};
    if (!plot.drawn)
        plot.drawn = strcmp(result->command, "colsum") ? "min,max" : "sum";
    struct result_fields fields;
    result_fields(result, &fields);
    for (struct span rest = span_of(plot.drawn); rest.size && plot.field_count < MAX_ENTRY_FIELDS;) {
        struct place place = find_place(result, &fields, take_until(&rest, ','));
        if (place.field || place.entry_field == MAX_ENTRY_FIELDS)
            return fail(error, "--plot draws fields of each column or row; name only such with --print");
        plot.fields[plot.field_count++] = place.entry_field;
    }
    size_t width = smaller(larger(terminal_columns(), 2 * LABEL_WIDTH) - LABEL_WIDTH - 3, MOST_BINS);
    plot.bin_count = smaller(width, result->listing.count);
    plot.bin_width = smaller(width / larger(plot.bin_count, 1), WIDEST_BIN);
    parallel_for(result->listing.count > 64 * KIB ? printer->threads : 1, plot.bin_count, fill_bin, &plot,
                 error);
    for (size_t i = 0; i < plot.bin_count; i++)
        extend(&plot.all, plot.bins[i]);
    return printer_write_text(printer, draw, &plot, error);
}
