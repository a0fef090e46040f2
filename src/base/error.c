#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_set(struct error *error, uint64_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->file[0] = '\0';
    error->line = line;
    error->is_gpu_fault = false;
}

void error_blame(struct error *error, const char *file)
{
    if (!error->file[0])
        snprintf(error->file, sizeof error->file, "%s", file);
}

bool fail_to_write(struct error *error)
{
    const char *advice = errno == ENOSPC || errno == EDQUOT ? "free some space, or write elsewhere"
                         : errno == EFBIG                   ? "raise the limit on file size (ulimit -f)"
                         : errno == ENOMEM                  ? "free some memory"
                                                            : "check where it leads, and the permissions";
    return fail(error, "cannot write: %s; %s", strerror(errno), advice);
}
