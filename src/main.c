#include <malloc.h>
#include <signal.h>
#include <sys/resource.h>

#include "base/log.h"
#include "cli/help.h"
#include "commands/commands.h"

static const struct command commands[] = {
    {
        .name = "minmax",
        .operands = "FILE...",
        .summary = "smallest and largest value, and where they are",
        .run = run_minmax,
        .groups = GROUPS_READING | GROUP_JOIN | GROUP_SHARD | GROUP_SCOPE | GROUP_PLOT,
        .fields = "column name row count missing min argmin max argmax text_columns",
        .examples = "arrstat minmax frame0.npy\n"
                    "arrstat minmax --by column weather.csv\n"
                    "arrstat minmax -p max --dtype f32 signal.bin",
    },
    {
        .name = "mean3",
        .operands = "FILE...",
        .summary = "centroid of 3D points",
        .run = run_mean3,
        .groups = GROUPS_READING | GROUP_JOIN | GROUP_SHARD | GROUP_MEAN3,
        .fields = "points count zero missing mean pair_file pair_mean text_columns",
        .examples = "arrstat mean3 scan.npy\n"
                    "arrstat mean3 scan.npy --pair moved.npy -p mean,pair_mean\n"
                    "arrstat mean3 --dtype f32 --shape -1,4 -c 0-2 signal.bin",
    },
    {
        .name = "compare",
        .operands = "ACTUAL EXPECTED",
        .summary = "count and locate mismatches",
        .run = run_compare,
        .groups = GROUPS_READING | GROUP_SHARD | GROUP_COMPARE,
        .fields =
            "expected_file expected_array expected_dtype expected_shape status count matches mismatches "
            "missing expected_missing max_abs.error max_abs.index max_abs.actual max_abs.expected "
            "max_rel.error max_rel.index max_rel.actual max_rel.expected max_ulp.error max_ulp.index "
            "max_ulp.actual max_ulp.expected first.index first.actual first.expected",
        .examples = "arrstat compare actual.npy expected.npy\n"
                    "arrstat compare actual.npy expected.npy --rtol 1e-6 --map\n"
                    "arrstat compare actual.npy expected.npy --ulp 4 --junit report.xml",
    },
    {
        .name = "colsum",
        .operands = "FILE...",
        .summary = "sums and means of columns or rows",
        .run = run_colsum,
        .groups = GROUPS_READING | GROUP_JOIN | GROUP_SHARD | GROUP_SCOPE | GROUP_PLOT,
        .scope = SCOPE_COLUMN,
        .fields = "column name row count missing sum mean text_columns",
        .examples = "arrstat colsum weather.csv\n"
                    "arrstat colsum --plot frame0.npy\n"
                    "arrstat colsum --stack frame?.npy -p mean -o dark.npy",
    },
    {
        .name = "lu",
        .operands = "FILE...",
        .summary = "LU factorisation with partial pivoting",
        .run = run_lu,
        .groups = GROUPS_READING | GROUP_JOIN | GROUP_LU,
        .fields = "n status sign logabsdet det rcond growth swaps zero_pivot residual text_columns",
        .examples = "arrstat lu matrix.csv\n"
                    "arrstat lu matrix.csv --solve rhs.csv -o x.npy\n"
                    "arrstat lu matrix.csv --factors lu.npy --pivots pivots.npy",
    },
    {
        .name = "info",
        .operands = "FILE...",
        .summary = "what would be read: format, arrays, types, shapes, columns",
        .run = run_info,
        .groups = GROUPS_READING | GROUP_JOIN,
        .fields = "format details column name type",
        .examples = "arrstat info weather.csv\n"
                    "arrstat info layers.npz -p array,shape",
    },
    {
        .name = "merge",
        .operands = "PARTIAL...",
        .summary = "join the partial results of a sharded run",
        .run = run_merge,
        .groups = GROUP_COMMON | GROUP_PLOT,
        .examples = "for i in 0 1; do arrstat minmax --shard $i/2 scan.npy; done | arrstat merge",
    },
    {},
};

static enum status run(const struct command *command, const struct options *options)
{
    if (options->wants_version)
        print_version();
    else if (!command)
        print_overview(commands);
    else if (options->wants_help)
        print_command_help(command);
    else
        return command->run(
            options, &(struct printer){.options = &options->output, .threads = options->engine.threads});
    return STATUS_OK;
}

// malloc reserves 64 MiB of addresses for each thread, which would soon use up a job's `ulimit -v`.
static void spare_address_space(void)
{
    struct rlimit limit;
    if (!getrlimit(RLIMIT_AS, &limit) && limit.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);
}

int main(int count, char **arguments)
{
    // A closed pipe ends the program quietly, and a limit on file size is an error like a full disk.
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN);
    spare_address_space();
    console_open();

    const struct command *command;
    struct options options;
    struct error error;
    enum status status = STATUS_TROUBLE;
    if (options_parse(count, arguments, commands, &command, &options, &error)) {
        log_set_verbosity(options.output.quiet ? VERBOSITY_QUIET
                          : options.verbose    ? VERBOSITY_VERBOSE
                                               : VERBOSITY_NORMAL);
        status = run(command, &options);
    } else {
        log_error(&error);
    }
    options_free(&options);
    log_progress_end();

    bool was_reported = !console_check(&error) && status == STATUS_TROUBLE;
    if (console_flush(&error))
        return (int)status;
    if (!was_reported)
        log_error(&error);
    return STATUS_TROUBLE;
}
