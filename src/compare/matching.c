#include "compare/matching.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/span.h"
#include "compare/arrays.h"
#include "compare/folder.h"
#include "compare/json.h"
#include "compare/json_tree.h"

struct run {
    const struct matching *matching;
    struct read_options read; // less --format json, which is no format of arrays
    bool is_all_json;
    bool has_stopped;
    struct error *error;
};

// Two sorted lists, walked in step.
struct name_lists {
    char *const *names[2];
    size_t counts[2];
    size_t skipped[2]; // bytes at the start of each name that do not count
    size_t next[2];
};

struct named_pair {
    const char *name;
    bool is_present[2];
    size_t indices[2];
};

static bool next_named_pair(struct name_lists *lists, struct named_pair *pair)
{
    const char *keys[2];
    for (int side = 0; side < 2; side++) {
        size_t next = pair->indices[side] = lists->next[side];
        keys[side] = next < lists->counts[side] ? lists->names[side][next] + lists->skipped[side] : nullptr;
    }
    TRY(keys[ACTUAL] || keys[EXPECTED]);
    int order = !keys[ACTUAL] ? 1 : !keys[EXPECTED] ? -1 : strcmp(keys[ACTUAL], keys[EXPECTED]);
    lists->next[ACTUAL] += pair->is_present[ACTUAL] = order <= 0;
    lists->next[EXPECTED] += pair->is_present[EXPECTED] = order >= 0;
    int side = order <= 0 ? ACTUAL : EXPECTED;
    pair->name = lists->names[side][pair->indices[side]];
    return true;
}

static char *join(const char *head, const char *separator, const char *tail, struct error *error)
{
    char *joined = allocate(strlen(head) + strlen(separator) + strlen(tail) + 1, 1, error);
    if (joined)
        stpcpy(stpcpy(stpcpy(joined, head), separator), tail);
    return joined;
}

static bool conclude(struct run *run, const struct outcome *outcome)
{
    run->has_stopped = !run->matching->conclude(run->matching->context, outcome, run->error);
    return !run->has_stopped;
}

// After one of many pairs. False if the run must stop.
static bool go_on(struct run *run, const char *label, bool succeeded)
{
    if (!succeeded && !run->has_stopped)
        run->matching->give_up(run->matching->context, label, run->error);
    return !run->has_stopped;
}

static bool conclude_alone(struct run *run, const char *label, const char *const *files, const char *array,
                           bool is_actual)
{
    return conclude(run, &(struct outcome){.verdict = is_actual ? VERDICT_ONLY_ACTUAL : VERDICT_ONLY_EXPECTED,
                                           .options = run->matching->options,
                                           .label = label,
                                           .files = {files[ACTUAL], files[EXPECTED]},
                                           .array_names = {array, array}});
}

static bool compare_arrays(struct run *run, struct operand *operands, const size_t *indices,
                           const char *label)
{
    struct array_pair pair;
    struct outcome outcome = {.options = run->matching->options, .label = label};
    bool succeeded = array_pair_open(&pair, operands, indices, &run->read, run->error) &&
                     array_pair_read(&pair, outcome.options, run->matching->engine, run->error) &&
                     array_pair_conclude(&pair, &outcome, run->error) && conclude(run, &outcome);
    array_pair_close(&pair);
    return succeeded;
}

static bool compare_bytes(struct run *run, const char *const *paths, const char *label)
{
    struct compare_options exact = {.first = run->matching->options->first,
                                    .map = run->matching->options->map};
    struct array_pair pair;
    struct outcome outcome = {.options = &exact, .label = label};
    bool succeeded = array_pair_open_bytes(&pair, paths, run->error) &&
                     array_pair_read(&pair, &exact, run->matching->engine, run->error) &&
                     array_pair_conclude(&pair, &outcome, run->error);
    outcome.unit = "bytes";
    outcome.exact_mismatches = pair.findings.summary.mismatches;
    succeeded = succeeded && conclude(run, &outcome);
    array_pair_close(&pair);
    return succeeded;
}

static bool compare_leaves(struct run *run, struct operand *operands, enum choice choice, const char *label)
{
    struct json_findings found = {};
    struct outcome outcome = {.options = run->matching->options, .label = label};
    bool succeeded = engine_require_device(run->matching->engine, run->error) &&
                     compare_json(operands, choice, &found, &outcome, run->error) &&
                     (!outcome.count || conclude(run, &outcome));
    json_findings_free(&found);
    return succeeded;
}

static bool compare_by_name(struct run *run, struct operand *operands, enum choice choice,
                            const char *file_label)
{
    struct name_lists lists = {};
    const char *files[2];
    for (int side = 0; side < 2; side++) {
        const struct input *input = &operands[side].input;
        files[side] = input->file;
        lists.names[side] = input->names;
        lists.counts[side] = input->count;
        lists.skipped[side] = *input->names[0] == '/' && *input->names[input->count - 1] == '/'; // as in HDF5
    }
    for (struct named_pair pair; next_named_pair(&lists, &pair);) {
        bool is_unasked = (operands[ACTUAL].input.picked_by_name && !pair.is_present[ACTUAL]) ||
                          (operands[EXPECTED].input.picked_by_name && !pair.is_present[EXPECTED]);
        if (is_unasked || choice_for(run->matching->options, choice, pair.name) != CHOICE_IN)
            continue;
        char *label = join(file_label ? file_label : "", file_label ? ":" : "", pair.name, run->error);
        TRY(label);
        bool goes_on = go_on(run, label,
                             pair.is_present[ACTUAL] && pair.is_present[EXPECTED]
                                 ? compare_arrays(run, operands, pair.indices, label)
                                 : conclude_alone(run, label, files, pair.name, pair.is_present[ACTUAL]));
        free(label);
        TRY(goes_on);
    }
    return true;
}

static bool compare_operands(struct run *run, struct operand *operands, enum choice choice, const char *label)
{
    if (run->is_all_json || is_json(&operands[ACTUAL].input) || is_json(&operands[EXPECTED].input))
        return compare_leaves(run, operands, choice, label);
    if (operands_match_by_name(operands))
        return compare_by_name(run, operands, choice, label);
    if (label && choice != CHOICE_IN)
        return true;
    return check_single_arrays(operands, run->error) &&
           compare_arrays(run, operands, (size_t[]){0, 0}, label);
}

static bool compare_files(struct run *run, const char *const *arguments, enum choice choice,
                          const char *label)
{
    struct operand operands[2];
    bool succeeded = operands_open(operands, arguments, &run->read, run->matching->options, run->error) &&
                     compare_operands(run, operands, choice, label);
    operands_close(operands);
    return succeeded;
}

static bool is_array_file(const struct run *run, enum side side, const char *path)
{
    struct read_options read = read_options_for(side, &run->read, run->matching->options);
    return run->is_all_json || has_json_name(span_of(path)) || input_is_array(path, &read);
}

// Whether --include might match something in the file. If it cannot be opened, it might.
static bool may_hold_names(const struct run *run, enum side side, const char *path)
{
    struct input input;
    struct error ignored;
    TRY(is_array_file(run, side, path));
    if (!input_open(&input, path, &run->read, &ignored))
        return true;
    bool holds_names = input.names || run->is_all_json || is_json(&input);
    input_close(&input);
    return holds_names;
}

static bool compare_entry(struct run *run, const char *const *paths, const struct named_pair *pair,
                          enum choice choice)
{
    enum side present = pair->is_present[ACTUAL] ? ACTUAL : EXPECTED;
    for (int side = 0; side < 2; side++) {
        struct stat status;
        if (pair->is_present[side] && !stat(paths[side], &status) && !S_ISREG(status.st_mode))
            return fail(run->error,
                        "is no regular file or readable directory; leave it out with --exclude") ||
                   fail_in(run->error, paths[side]);
    }
    if (choice == CHOICE_UNDECIDED && !may_hold_names(run, present, paths[present]))
        return true;
    if (!pair->is_present[ACTUAL] || !pair->is_present[EXPECTED])
        return conclude_alone(run, pair->name, paths, nullptr, present == ACTUAL);
    if (is_array_file(run, ACTUAL, paths[ACTUAL]) || is_array_file(run, EXPECTED, paths[EXPECTED]))
        return compare_files(run, paths, choice, pair->name);
    return compare_bytes(run, paths, pair->name);
}

// An --include that matches a file is taken to be about files. Any other may be about what they hold.
static bool includes_reach_inside(const struct compare_options *options, const struct name_lists *files)
{
    for (const char *const *glob = options->includes; glob && *glob; glob++) {
        struct name_lists lists = *files;
        bool matches_file = false;
        for (struct named_pair pair; !matches_file && next_named_pair(&lists, &pair);)
            matches_file = glob_matches(*glob, pair.name);
        if (!matches_file)
            return true;
    }
    return false;
}

static bool compare_listed(struct run *run, const char *const *roots, const struct folder *folders)
{
    const struct compare_options *options = run->matching->options;
    struct name_lists lists = {.names = {folders[ACTUAL].paths.data, folders[EXPECTED].paths.data},
                               .counts = {folders[ACTUAL].count, folders[EXPECTED].count}};
    bool looks_inside = includes_reach_inside(options, &lists);
    for (struct named_pair pair; next_named_pair(&lists, &pair);) {
        enum choice choice = choice_for(options, choice_for_everything(options), pair.name);
        if (choice == CHOICE_OUT || (choice == CHOICE_UNDECIDED && !looks_inside))
            continue;
        char *paths[2];
        for (int side = 0; side < 2; side++)
            paths[side] = join(roots[side], roots[side][strlen(roots[side]) - 1] == '/' ? "" : "/", pair.name,
                               run->error);
        bool goes_on = go_on(run, pair.name,
                             paths[ACTUAL] && paths[EXPECTED] &&
                                 compare_entry(run, (const char *const *)paths, &pair, choice));
        free(paths[ACTUAL]);
        free(paths[EXPECTED]);
        TRY(goes_on);
    }
    return true;
}

static bool compare_folders(struct run *run, const char *const *roots)
{
    struct folder folders[2] = {};
    bool succeeded = folder_list(roots[ACTUAL], &folders[ACTUAL], run->error) &&
                     folder_list(roots[EXPECTED], &folders[EXPECTED], run->error) &&
                     compare_listed(run, roots, folders);
    folder_free(&folders[ACTUAL]);
    folder_free(&folders[EXPECTED]);
    return succeeded;
}

bool compare_arguments(const struct matching *matching, const char *const *arguments, struct error *error)
{
    struct run run = {matching, *matching->read, .error = error};
    run.is_all_json = run.read.format && !strcasecmp(run.read.format, "json");
    if (run.is_all_json)
        run.read.format = "csv";
    bool are_folders[] = {is_folder(arguments[ACTUAL]), is_folder(arguments[EXPECTED])};
    if (are_folders[ACTUAL] && are_folders[EXPECTED])
        return compare_folders(&run, arguments);
    if (are_folders[ACTUAL] || are_folders[EXPECTED])
        return fail(error, "is not a directory, and the other side is; give two directories or two files") ||
               fail_in(error, arguments[are_folders[ACTUAL] ? EXPECTED : ACTUAL]);
    return compare_files(&run, arguments, choice_for_everything(matching->options), nullptr);
}
