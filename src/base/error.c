#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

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
