#include "base/log.h"
#include "commands/commands.h"

static bool merge(struct partials *partials, const struct options *options, struct printer *printer,
                  enum status *status, struct error *error)
{
    static const struct {
        const char *command;
        merger *merge;
    } mergers[] = {{"minmax", merge_minmax},
                   {"mean3", merge_mean3},
                   {"compare", merge_compare},
                   {"colsum", merge_colsum}};

    TRY(partials_load(partials, options->files, options->file_count, error));
    for (size_t i = 0; i < COUNT_OF(mergers); i++)
        if (!strcmp(partials->command, mergers[i].command))
            return mergers[i].merge(partials, options, printer, status, error);
    return fail(error, "'%s' has no partial results; give what --shard printed", partials->command);
}

enum status run_merge(const struct options *options, struct printer *printer)
{
    struct partials partials;
    struct error error;
    enum status status = STATUS_OK;
    if (!merge(&partials, options, printer, &status, &error)) {
        log_error(&error);
        status = STATUS_TROUBLE;
    }
    partials_free(&partials);
    return status;
}
