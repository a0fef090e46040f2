#include "cli/checks.h"
#include "cli/suggest.h"
#include "output/fields.h"

// `typed` may also pick items by position, as "first.0.index" does from "first.index".
static bool leads_to(struct span typed, struct span field)
{
    for (bool is_first = true; typed.size; is_first = false) {
        struct span step = take_until(&typed, '.');
        if (!is_first && step.size && strspn(step.data, "0123456789") == step.size)
            continue;
        struct span wanted = take_until(&field, '.');
        TRY(step.size && step.size == wanted.size && !memcmp(step.data, wanted.data, step.size));
    }
    return true;
}

static bool is_listed(const char *fields, struct suggestion *suggestion)
{
    for (struct span rest = span_of(fields); rest.size;) {
        struct span field = take_until(&rest, ' ');
        if (leads_to(suggestion->typed, field))
            return true;
        suggestion_offer(suggestion, field);
        suggestion_offer(suggestion, take_until(&field, '.'));
    }
    return false;
}

static bool check_field(struct span typed, const struct command *command, const struct command *commands,
                        struct error *error)
{
    struct suggestion suggestion = {.typed = typed};
    for (const struct command *other = commands; typed.size && other->name; other++)
        if ((other == command || !command->fields) && other->fields &&
            (is_listed(other->fields, &suggestion) || is_listed(COMMON_FIELDS, &suggestion)))
            return true;
    if (suggestion.best.size)
        return fail(error, "%s has no field '%.*s'; did you mean %.*s?", command->name, (int)typed.size,
                    typed.data, (int)suggestion.best.size, suggestion.best.data);
    return fail(error, "%s has no field '%.*s'; see arrstat %s --help", command->name, (int)typed.size,
                typed.data, command->name);
}

static bool check_scope(struct span field, enum scope scope, struct error *error)
{
    bool is_of_rows = span_is(field, "row");
    bool is_of_columns = span_is(field, "column") || span_is(field, "name");
    return (!is_of_rows && !is_of_columns) || scope == (is_of_rows ? SCOPE_ROW : SCOPE_COLUMN) ||
           fail(error, "'%.*s' is a field of each %s; add --by %s", (int)field.size, field.data,
                is_of_rows ? "row" : "column", is_of_rows ? "row" : "column");
}

bool check_fields(const struct options *options, const struct command *command,
                  const struct command *commands, struct error *error)
{
    const struct output_options *output = &options->output;
    bool writes_field = output->output && !output->output_is_taken;
    if (!output->print) {
        struct suggestion sum = {.typed = span_of("sum")};
        return !writes_field || !command->fields || is_listed(command->fields, &sum) ||
               fail(error, "--output needs to know which field to write; name one with --print");
    }
    size_t count = 0;
    for (struct span rest = span_of(output->print); rest.size; count++) {
        struct span field = take_until(&rest, ',');
        TRY(check_field(field, command, commands, error));
        TRY(!(command->groups & GROUP_SCOPE) || check_scope(field, options->scope, error));
    }
    if (count > MAX_PRINTED_FIELDS)
        return fail(error, "--print names over %d fields; use --json", MAX_PRINTED_FIELDS);
    if (writes_field)
        return count == 1 || fail(error, "--output writes one field; name only one with --print");
    return !output->json || fail(error, "--json and --print cannot go together; leave one out");
}
