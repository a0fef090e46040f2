#include "base/log.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/interrupt.h"

#define PROGRESS_AFTER_SECONDS 1.0
#define PROGRESS_EVERY_SECONDS 0.1

static enum verbosity chosen_verbosity = VERBOSITY_NORMAL;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic double next_drawing = INFINITY;
static atomic_bool progress_is_drawn;

static thread_local struct {
    void (*take)(void *context, struct span line);
    void *context;
} diversion;

// On the stack, so that too little memory can be reported, and written at once, so that processes that share
// standard error do not mix their lines.
struct line {
    char text[8 * KIB];
    size_t size;
};

static void add_escaped(struct line *line, const char *text)
{
    struct span rest = {text, strlen(text)};
    while (rest.size && line->size + ESCAPED_CHARS < sizeof line->text)
        line->size += escape_next(&rest, line->text + line->size);
}

void log_set_verbosity(enum verbosity verbosity)
{
    const char *terminal = getenv("TERM");
    chosen_verbosity = verbosity;
    if (verbosity != VERBOSITY_QUIET && isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0)
        next_drawing = seconds_now() + PROGRESS_AFTER_SECONDS;
}

void log_divert(void (*take)(void *context, struct span line), void *context)
{
    diversion.take = take;
    diversion.context = context;
}

static void erase_progress(void)
{
    if (atomic_exchange(&progress_is_drawn, false)) {
        fputs(ERASE_LINE, stderr);
        on_interrupt_erase_line(false);
    }
}

void log_write(struct span line)
{
    pthread_mutex_lock(&lock);
    erase_progress();
    fwrite(line.data, 1, line.size, stderr);
    pthread_mutex_unlock(&lock);
}

static void log_message(const char *file, uint64_t line_number, const char *message)
{
    struct line line = {.size = 0};
    add_escaped(&line, "arrstat: ");
    if (file && *file) {
        char place[32] = ": ";
        if (line_number)
            snprintf(place, sizeof place, ":%" PRIu64 ": ", line_number);
        add_escaped(&line, file);
        add_escaped(&line, place);
    }
    add_escaped(&line, message);
    line.text[line.size++] = '\n';
    if (diversion.take)
        diversion.take(diversion.context, (struct span){line.text, line.size});
    else
        log_write((struct span){line.text, line.size});
}

void log_error(const struct error *error)
{
    log_message(error->file, error->line, error->message);
}

static void log_formatted(enum verbosity from, const char *file, const char *format, va_list arguments)
{
    if (chosen_verbosity < from)
        return;
    char message[KIB];
    vsnprintf(message, sizeof message, format, arguments);
    log_message(file, 0, message);
}

void log_note(const char *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_formatted(VERBOSITY_NORMAL, file, format, arguments);
    va_end(arguments);
}

void log_detail(const char *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_formatted(VERBOSITY_VERBOSE, file, format, arguments);
    va_end(arguments);
}

static void draw_progress(const char *label, uint64_t done, uint64_t total)
{
    static const char full_bar[] = "####################";
    int width = sizeof full_bar - 1;
    double share = total ? fmin((double)done / (double)total, 1) : 0;
    char amount[64];
    if (total)
        snprintf(amount, sizeof amount, "[%-*.*s] %3d%%", width, (int)(share * width), full_bar,
                 (int)(share * 100));
    else
        snprintf(amount, sizeof amount, "%.1f MB", (double)done / 1e6);
    struct line name = {.size = 0};
    add_escaped(&name, label ? label : "");
    on_interrupt_erase_line(true);
    progress_is_drawn = true;
    // Wrapping is off meanwhile, since a line that wrapped could not be erased.
    fprintf(stderr, "\r\033[?7l%s %.*s\033[K\033[?7h\r", amount, (int)name.size, name.text);
}

void log_progress(const char *label, uint64_t done, uint64_t total)
{
    double due = next_drawing;
    if (isinf(due) || diversion.take || seconds_now() < due || pthread_mutex_trylock(&lock))
        return;
    next_drawing = seconds_now() + PROGRESS_EVERY_SECONDS;
    if (tcgetpgrp(STDERR_FILENO) == getpgrp()) // a background job leaves the prompt alone
        draw_progress(label, done, total);
    pthread_mutex_unlock(&lock);
}

void log_progress_end(void)
{
    if (!progress_is_drawn || diversion.take)
        return;
    pthread_mutex_lock(&lock);
    erase_progress();
    pthread_mutex_unlock(&lock);
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
