#include "cli/checks.h"
#include "input/input.h"
#include "output/array_file.h"
#include "output/staged_file.h"

#define MAX_OUTPUTS 5

struct output {
    const char *option, *path;
    bool is_array;
};

static size_t list_outputs(const struct options *options, struct output outputs[MAX_OUTPUTS])
{
    bool prints_solution =
        options->lu.solve && options->output.output && !strcmp(options->output.output, "-");
    const struct output all[MAX_OUTPUTS] = {
        {prints_solution ? "--solve" : "--output", options->output.output, true},
        {"--factors", options->lu.factors, true},
        {"--pivots", options->lu.pivots, true},
        {"--perm", options->lu.perm, true},
        {"--junit", options->compare.junit, false},
    };
    size_t count = 0;
    for (size_t i = 0; i < MAX_OUTPUTS; i++)
        if (all[i].path)
            outputs[count++] = all[i];
    return count;
}

const char *options_file_writer(const struct options *options)
{
    struct output outputs[MAX_OUTPUTS];
    return list_outputs(options, outputs) ? outputs[0].option : nullptr;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool lies_under(const char *target, const struct stat *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", PATH_MAX - 1, target);
    struct stat status;
    for (char *slash; (slash = strrchr(path, '/'));) {
        *slash = '\0';
        if (!stat(path, &status) && is_same_file(&status, folder))
            return true;
    }
    return false;
}

// The files of a directory are inputs too.
static bool would_replace(const char *target, const struct stat *replaced, const char *input)
{
    struct stat status;
    return input && input_stat(input, &status) &&
           (S_ISDIR(status.st_mode) ? lies_under(target, &status) : is_same_file(&status, replaced));
}

static bool is_input(const struct options *options, const char *target)
{
    struct stat replaced;
    TRY(strcmp(target, "-") != 0 && !stat(target, &replaced) && S_ISREG(replaced.st_mode));
    const char *const others[] = {options->files_from, options->mean3.pair, options->lu.solve};
    bool found = false;
    for (size_t i = 0; !found && i < COUNT_OF(others) + options->file_count; i++)
        found = would_replace(target, &replaced,
                              i < COUNT_OF(others) ? others[i] : options->files[i - COUNT_OF(others)]);
    return found;
}

bool check_outputs(const struct options *options, struct error *error)
{
    struct output outputs[MAX_OUTPUTS];
    char targets[MAX_OUTPUTS][PATH_MAX];
    size_t count = list_outputs(options, outputs);
    for (size_t i = 0; i < count; i++) {
        const struct output *output = &outputs[i];
        TRY(!output->is_array || array_file_check_name(output->path, error));
        TRY(staged_file_target(output->path, targets[i], error));
        if (is_input(options, targets[i]))
            return fail(error, "%s would replace an input; choose another name", output->option) ||
                   fail_in(error, output->path);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (!strcmp(targets[earlier], targets[i]))
                return fail(error, "both %s and %s would write it; give each its own name",
                            outputs[earlier].option, output->option) ||
                       fail_in(error, output->path);
    }
    return true;
}
