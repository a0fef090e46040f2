#include "base/log.h"
#include "commands/commands.h"
#include "commands/compare_result.h"
#include "commands/compare_shards.h"
#include "compare/junit.h"
#include "compare/matching.h"

struct comparing {
    const struct options *options;
    struct printer *printer;
    struct totals totals;
    struct junit junit;
    enum { JUNIT_DUE, JUNIT_WRITTEN, JUNIT_UNWRITABLE } junit_state;
};

static bool write_junit(struct comparing *comparing, struct error *error)
{
    bool is_written =
        junit_write(&comparing->junit, comparing->options->compare.junit, &comparing->totals, error);
    comparing->junit_state = is_written ? JUNIT_WRITTEN : JUNIT_UNWRITABLE;
    return is_written;
}

static bool conclude(void *context, const struct outcome *outcome, struct error *error)
{
    struct comparing *comparing = context;
    if (outcome->label && comparing->options->output.output)
        return fail(error, "--output takes one result; name two files, or pick two arrays with FILE:NAME");
    TRY(check_outcome(outcome, error));
    totals_add(&comparing->totals, outcome);
    const char *report = comparing->options->compare.junit;
    if (report)
        junit_add_outcome(&comparing->junit,
                          outcome->label ? outcome->label : comparing->options->files[ACTUAL], outcome);
    // A lone result waits for its report, so that no failure follows it.
    if (report && !outcome->label && strcmp(report, "-") != 0)
        TRY(write_junit(comparing, error));
    return emit_outcome(comparing->printer, outcome, error);
}

static void give_up(void *context, const char *label, const struct error *error)
{
    struct comparing *comparing = context;
    log_error(error);
    if (comparing->junit_state == JUNIT_WRITTEN) { // the error takes the place of the lone result
        comparing->totals = (struct totals){};
        comparing->junit_state = JUNIT_DUE;
    }
    comparing->totals.troubled++;
    if (comparing->options->compare.junit && comparing->junit_state == JUNIT_DUE)
        junit_add_error(&comparing->junit, label, error);
}

static void report_totals(const void *totals, FILE *out)
{
    write_totals(totals, output_has_colour(), out);
}

static bool compare(struct comparing *comparing, struct error *error)
{
    const struct options *options = comparing->options;
    const struct totals *totals = &comparing->totals;
    if (options->file_count != 2)
        return fail(error,
                    "compare takes two arguments; give ACTUAL and EXPECTED, with - for standard input");
    if (options->engine.shard.count)
        return emit_compare_partial(options, comparing->printer, error);
    struct matching matching = {&options->compare, &options->read, &options->engine,
                                conclude,          give_up,        comparing};
    TRY(compare_arguments(&matching, (const char *const *)options->files, error));
    if (!totals->count && !totals->unequal && !totals->troubled)
        return refuse_nothing(options->files[ACTUAL], error);
    return !totals->has_many || printer_report(comparing->printer, report_totals, totals, error);
}

enum status run_compare(const struct options *options, struct printer *printer)
{
    struct comparing comparing = {.options = options, .printer = printer};
    struct error error;
    if (!compare(&comparing, &error))
        give_up(&comparing, options->files[ACTUAL], &error);
    if (options->compare.junit && comparing.junit_state == JUNIT_DUE && !write_junit(&comparing, &error)) {
        log_error(&error);
        return STATUS_TROUBLE;
    }
    return comparing.totals.troubled ? STATUS_TROUBLE : comparing.totals.unequal ? STATUS_NO : STATUS_OK;
}
