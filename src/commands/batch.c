#include "commands/batch.h"

#include "base/log.h"
#include "input/input.h"

static enum status report(const struct error *error)
{
    log_error(error);
    return STATUS_TROUBLE;
}

static enum status run_on_file(const struct job *job, const char *file, array_task task)
{
    struct error error;
    struct input input;
    if (!input_open(&input, file, &job->options->read, &error))
        return report(&error);
    job->printer->has_several_arrays = input.count > 1;
    enum status worst = STATUS_OK;
    for (size_t i = 0; i < input.count; i++) {
        struct array array;
        enum status status = STATUS_OK;
        if (!input_open_array(&input, i, &array, &error)) {
            worst = report(&error);
            continue;
        }
        if (!task(job, &array, &status, &error)) {
            error_blame(&error, input.file);
            status = report(&error);
        }
        array_close(&array);
        worst = status > worst ? status : worst;
    }
    input_close(&input);
    return worst;
}

enum status run_on_each_array(const struct options *options, struct printer *printer, array_task task)
{
    struct job job = {options, options->engine, printer};
    printer->has_several_files = options->file_count > 1;
    enum status worst = STATUS_OK;
    for (size_t i = 0; i < options->file_count; i++) {
        enum status status = run_on_file(&job, options->files[i], task);
        worst = status > worst ? status : worst;
    }
    return worst;
}
