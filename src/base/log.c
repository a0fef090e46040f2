#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

static enum verbosity chosen_verbosity = VERBOSITY_NORMAL;

void log_set_verbosity(enum verbosity verbosity)
{
    chosen_verbosity = verbosity;
}

void log_error(const struct error *error)
{
    fprintf(stderr, "arrstat: %s:%lu: %s\n", error->file, error->line, error->message);
}

void log_note(const char *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (chosen_verbosity >= VERBOSITY_NORMAL && file)
        vfprintf(stderr, format, arguments);
    va_end(arguments);
}

void log_detail(const char *file, const char *format, ...)
{
    (void)file, (void)format;
}

void log_progress(const char *label, uint64_t done, uint64_t total)
{
    (void)label, (void)done, (void)total;
}

void log_progress_end(void)
{
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
