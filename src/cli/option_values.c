#include "cli/option_values.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "base/parallel.h"

static void *target(const struct option_row *row, struct options *options)
{
    return (char *)options + row->offset;
}

static bool refuse(const struct option_row *row, const char *text, const char *wanted, struct error *error)
{
    return fail(error, "--%s cannot be '%s'; give %s", row->name, text, wanted);
}

// Takes digits off `*text`. The largest count is refused, since it stands for an unknown size.
static bool take_count(const char **text, uint64_t *count)
{
    char *end;
    TRY(isdigit((unsigned char)**text));
    *count = strtoull(*text, &end, 10);
    *text = end;
    return *count != UINT64_MAX;
}

static bool parse_count(const char *text, uint64_t *count)
{
    return take_count(&text, count) && !*text;
}

// A finite number that is not negative, followed by `unit`.
static bool parse_amount(const char *text, const char *unit, double *amount)
{
    char *end;
    *amount = strtod(text, &end) + 0.0;
    return end != text && !strcmp(end, unit) && isfinite(*amount) && *amount >= 0;
}

bool set_flag(const struct option_row *row, const char *, struct options *options, struct error *)
{
    *(bool *)target(row, options) = true;
    return true;
}

bool set_text(const struct option_row *row, const char *text, struct options *options, struct error *error)
{
    *(const char **)target(row, options) = text;
    return *text || fail(error, "--%s is empty; give it a value", row->name);
}

bool set_count(const struct option_row *row, const char *text, struct options *options, struct error *error)
{
    return parse_count(text, target(row, options)) || refuse(row, text, "a whole number, 0 or more", error);
}

bool set_tolerance(const struct option_row *row, const char *text, struct options *options,
                   struct error *error)
{
    return parse_amount(text, "", target(row, options)) ||
           refuse(row, text, "a finite number, 0 or more", error);
}

static bool find_choice(const struct option_row *row, const char *text, unsigned *choice, struct error *error)
{
    struct span choices = span_of(row->argument);
    for (*choice = 0; choices.size; ++*choice) {
        struct span name = take_until(&choices, '|');
        if (name.size == strlen(text) && !strncasecmp(name.data, text, name.size))
            return true;
    }
    return fail(error, "--%s cannot be '%s'; give one of %s", row->name, text, row->argument);
}

// The choices are in the order of the enum that they set.
bool set_choice(const struct option_row *row, const char *text, struct options *options, struct error *error)
{
    return find_choice(row, text, target(row, options), error);
}

bool set_order(const struct option_row *row, const char *text, struct options *options, struct error *error)
{
    unsigned choice;
    TRY(find_choice(row, text, &choice, error));
    options->read.fortran_order = choice;
    return true;
}

bool set_dtype(const struct option_row *row, const char *text, struct options *options, struct error *error)
{
    return dtype_parse(text, target(row, options), error);
}

// The list has room for every argument.
bool add_glob(const struct option_row *row, const char *text, struct options *options, struct error *error)
{
    const char **globs = *(const char ***)target(row, options);
    while (*globs)
        globs++;
    *globs = text;
    return *text || refuse(row, text, "a name or a pattern", error);
}

bool set_threads(const struct option_row *row, const char *text, struct options *options, struct error *error)
{
    uint64_t count;
    if (!parse_count(text, &count) || !count)
        return refuse(row, text, "a whole number, 1 or more", error);
    options->engine.threads = (unsigned)smaller(count, MAX_THREADS);
    return true;
}

bool set_shard(const struct option_row *row, const char *text, struct options *options, struct error *error)
{
    struct shard *shard = &options->engine.shard;
    const char *rest = text;
    return (take_count(&rest, &shard->index) && *rest == '/' && parse_count(rest + 1, &shard->count) &&
            shard->index < shard->count) ||
           refuse(row, text, "I/N with I from 0 to N-1, such as 0/8", error);
}

static bool parse_shape(const char *text, struct shape *shape)
{
    struct shape known = {};
    for (shape->rank = 0; shape->rank < MAX_AXES; text++) {
        uint64_t *size = &shape->sizes[shape->rank++];
        text += strspn(text, " ");
        if (!strncmp(text, "-1", 2)) {
            *size = UNKNOWN_SIZE;
            text += 2;
        } else {
            TRY(take_count(&text, size));
            known.sizes[known.rank++] = *size;
        }
        uint64_t count;
        if (*text != ',' && *text != 'x')
            return !*text && shape->rank - known.rank <= 1 && shape_count(&known, &count);
    }
    return false;
}

bool set_shape(const struct option_row *row, const char *text, struct options *options, struct error *error)
{
    return parse_shape(text, &options->read.shape) ||
           refuse(row, text,
                  "up to 64 sizes such as 512,2048, one of which may be -1, for under 2^64 elements", error);
}

bool set_delimiter(const struct option_row *row, const char *text, struct options *options,
                   struct error *error)
{
    static const struct {
        const char *name;
        char delimiter;
    } names[] = {{"tab", '\t'},  {"\\t", '\t'},      {"space", ' '},
                 {"comma", ','}, {"semicolon", ';'}, {"bar", '|'}};
    options->read.delimiter = *text;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcasecmp(text, names[i].name)) {
            options->read.delimiter = names[i].delimiter;
            return true;
        }
    return (strlen(text) == 1 && isascii(*text) && !isalnum(*text) && !strchr("\"\r\n+-.", *text)) ||
           refuse(row, text, "one character that is no part of a number, or tab, or space", error);
}

bool set_decimal(const struct option_row *row, const char *text, struct options *options, struct error *error)
{
    options->read.decimal = *text;
    return !strcmp(text, ".") || !strcmp(text, ",") || refuse(row, text, "'.' or ','", error);
}

bool set_allowance(const struct option_row *row, const char *text, struct options *options,
                   struct error *error)
{
    uint64_t count;
    double percent;
    options->compare.allow = text;
    return parse_count(text, &count) || (parse_amount(text, "%", &percent) && percent <= 100) ||
           refuse(row, text, "a count such as 10, or a share such as 0.5%", error);
}
