#include "input/formats/hdf5_crash.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/span.h"

static _Thread_local const char *blamed_file;

static void report_and_end(int number)
{
    if (!blamed_file) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    // Nothing that allocates or locks is safe here.
    char line[sizeof(struct error)];
    char *end = stpcpy(line, "arrstat: ");
    for (struct span rest = span_of(blamed_file); rest.size && end < line + sizeof line / 2;)
        end += escape_next(&rest, end);
    end =
        stpcpy(end, ": libhdf5 crashed on it; if memory is not short, the file is damaged: write it again\n");
    (void)!write(STDERR_FILENO, line, (size_t)(end - line));
    _exit(STATUS_TROUBLE);
}

static void catch_crashes(void)
{
    static const int numbers[] = {SIGABRT, SIGFPE, SIGSEGV};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction earlier;
        // A sanitizer's handler stays.
        if (!sigaction(numbers[i], NULL, &earlier) && earlier.sa_handler == SIG_DFL)
            sigaction(numbers[i], &(struct sigaction){.sa_handler = report_and_end}, NULL);
    }
}

void on_crash_blame(const char *file)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_crashes);
    blamed_file = file;
}
