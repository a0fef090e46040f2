#include "cli/options.h"

#include <getopt.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "cli/checks.h"
#include "cli/option_table.h"
#include "cli/suggest.h"

#define FIRST_LONG_CODE 256
#define DEFAULT_FIRST 10

// A bit for each row of the option table.
typedef uint64_t option_set;

static option_set option_bit(const struct option_row *row)
{
    return (option_set)1 << (row - option_table);
}

static bool has(option_set given, const char *name)
{
    return given & option_bit(option_named(span_of(name)));
}

static const struct option_row *row_of_code(int code)
{
    for (const struct option_row *row = option_table; code && row->name; row++)
        if (code == row->letter || code == FIRST_LONG_CODE + (row - option_table))
            return row;
    return nullptr;
}

struct getopt_tables {
    struct option names[MAX_OPTIONS];
    char letters[2 * MAX_OPTIONS];
};

static void fill_getopt_tables(struct getopt_tables *tables)
{
    // The dash hands over operands in place, even under POSIXLY_CORRECT; the colon leaves messages to us.
    *tables = (struct getopt_tables){.letters = "-:"};
    char *letter = tables->letters + strlen(tables->letters);
    for (int i = 0; option_table[i].name; i++) {
        const struct option_row *row = &option_table[i];
        tables->names[i] = (struct option){row->name, row->argument ? required_argument : no_argument,
                                           nullptr, FIRST_LONG_CODE + i};
        if (row->letter)
            *letter++ = row->letter;
        if (row->letter && row->argument)
            *letter++ = ':';
    }
}

static bool refuse_option(int code, const char *argument, struct error *error)
{
    const struct option_row *known = row_of_code(optopt);
    if (code == ':')
        return fail(error, "--%s needs a value; write --%s %s", known->name, known->name, known->argument);
    if (known)
        return fail(error, "--%s takes no value; leave it out", known->name);
    if (optopt)
        return fail(error, "unknown option -%c; see arrstat --help, or put -- before a file's name", optopt);

    struct suggestion suggestion = {.typed = {argument + 2, strcspn(argument + 2, "=")}};
    for (const struct option_row *row = option_table; row->name; row++)
        suggestion_offer(&suggestion, span_of(row->name));
    int length = (int)suggestion.typed.size + 2;
    if (suggestion.best.size)
        return fail(error, "unknown option %.*s; did you mean --%s?", length, argument, suggestion.best.data);
    return fail(error, "unknown option %.*s; see arrstat --help", length, argument);
}

// Gathers the operands at the front of `arguments`, where getopt has been already.
static bool read_arguments(int count, char **arguments, struct options *options, option_set *given,
                           struct error *error)
{
    struct getopt_tables tables;
    fill_getopt_tables(&tables);
    options->files = arguments + 1;
    optind = 0;
    for (int code; (code = getopt_long(count, arguments, tables.letters, tables.names, nullptr)) != -1;) {
        const struct option_row *row = row_of_code(code);
        if (code == 1) {
            options->files[options->file_count++] = optarg;
            continue;
        }
        if (!row)
            return refuse_option(code, arguments[optind - 1], error);
        if (options->files_from && !strcmp(row->name, "files-from"))
            return fail(error, "--files-from takes one list; join them with cat, and give --files-from -");
        TRY(!row->set || row->set(row, optarg, options, error));
        *given |= option_bit(row);
    }
    while (optind < count)
        options->files[options->file_count++] = arguments[optind++];
    return true;
}

static bool find_command(const char *name, const struct command *commands, const struct command **command,
                         struct error *error)
{
    struct suggestion suggestion = {.typed = span_of(name)};
    for (*command = commands; (*command)->name; ++*command) {
        if (!strcmp((*command)->name, name))
            return true;
        suggestion_offer(&suggestion, span_of((*command)->name));
    }
    if (suggestion.best.size)
        return fail(error, "unknown command '%s'; did you mean %s?", name, suggestion.best.data);
    return fail(error, "unknown command '%s'; see arrstat --help", name);
}

static const char *take_operand(struct options *options)
{
    if (!options->file_count)
        return nullptr;
    options->file_count--;
    return *options->files++;
}

static bool check_combination(const struct command *command, option_set given, struct error *error)
{
    for (const struct option_row *row = option_table; row->name; row++) {
        if (!(given & option_bit(row)))
            continue;
        if (!(command->groups & row->group))
            return fail(error, "%s does not take --%s; see arrstat %s --help", command->name, row->name,
                        command->name);
        for (struct span rest = span_of(row->excludes ? row->excludes : ""); rest.size;) {
            const struct option_row *other = option_named(take_until(&rest, ' '));
            if (given & option_bit(other))
                return fail(error, "--%s and --%s cannot go together; leave one out", row->name, other->name);
        }
    }
    return true;
}

static bool read_environment(struct options *options, option_set given, struct error *error)
{
    const char *chunk_bytes = getenv("ARRSTAT_CHUNK_BYTES");
    options->engine.chunk_bytes = chunk_bytes ? strtoull(chunk_bytes, nullptr, 10) : 0;
    const char *device = getenv("ARRSTAT_DEVICE");
    const struct option_row *row = option_named(span_of("device"));
    if (given & option_bit(row) || !device || !*device || row->set(row, device, options, error))
        return true;
    return fail(error, "ARRSTAT_DEVICE cannot be '%s'; set it to one of %s", device, row->argument);
}

// Fills in what follows from the options that were given, and from those that were not.
static void derive(struct options *options, const struct command *command, option_set given)
{
    options->command = command->name;
    if (!has(given, "by"))
        options->scope = command->scope;
    if (!has(given, "threads"))
        options->engine.threads = available_cpus();
    options->joining = has(given, "concat") ? JOIN_CONCAT : has(given, "stack") ? JOIN_STACK : JOIN_NONE;
    options->read.threads = options->engine.threads;
    options->read.header = has(given, "header")      ? HEADER_PRESENT
                           : has(given, "no-header") ? HEADER_ABSENT
                                                     : HEADER_DETECT;
    options->read.has_dtype = has(given, "dtype");
    options->read.has_skip = has(given, "skip");
    options->compare.has_ulp = has(given, "ulp");
    options->compare.has_expected_dtype = has(given, "expected-dtype");
    options->output.output_is_taken = has(given, "solve");
    if (has(given, "solve") && !has(given, "output") && !has(given, "json") && !has(given, "print") &&
        !has(given, "quiet"))
        options->output.output = "-";
    options->read.is_shard = has(given, "shard");
    options->output.json |= options->read.is_shard;
}

static bool check_values(const struct options *options, const struct command *command, struct error *error)
{
    if (options->read.decimal && options->read.decimal == options->read.delimiter)
        return fail(error, "--decimal and --delimiter are the same; change one");
    if (options->output.plot && command->groups & GROUP_SCOPE && options->scope == SCOPE_ALL)
        return fail(error, "--plot needs a profile to draw; add --by column or --by row");
    if (options->null_separated && !options->files_from)
        return fail(error,
                    "-0 describes a list of files; add --files-from LIST, or --files-from - for a pipe");
    if (options->files_from && options->file_count)
        return fail(error, "--files-from cannot go with other files such as '%s'; put them in the list",
                    options->files[0]);
    return true;
}

static bool settle_files(struct options *options, struct error *error)
{
    static char *standard_input[] = {"-"};
    if (options->files_from)
        return read_file_list(options, error);
    if (!options->file_count) {
        options->files = standard_input;
        options->file_count = 1;
    }
    return true;
}

bool options_parse(int count, char **arguments, const struct command *commands,
                   const struct command **command, struct options *options, struct error *error)
{
    *command = nullptr;
    *options = (struct options){.compare.first = DEFAULT_FIRST};
    TRY(options->compare.includes = allocate((size_t)count + 1, sizeof(char *), error));
    TRY(options->compare.excludes = allocate((size_t)count + 1, sizeof(char *), error));
    option_set given = 0;
    TRY(read_arguments(count, arguments, options, &given, error));

    const char *name = take_operand(options);
    if (name && !strcmp(name, "help")) {
        options->wants_help = true;
        name = take_operand(options);
    }
    TRY(!name || find_command(name, commands, command, error));
    if (options->wants_help || options->wants_version)
        return true;
    if (!name)
        return fail(error, "no command given; see arrstat --help");

    derive(options, *command, given);
    return check_combination(*command, given, error) && read_environment(options, given, error) &&
           check_values(options, *command, error) && check_fields(options, *command, commands, error) &&
           settle_files(options, error) && check_outputs(options, error);
}

void options_free(struct options *options)
{
    free(options->compare.includes);
    free(options->compare.excludes);
    free(options->list_text);
    buffer_free(&options->list_names);
}
