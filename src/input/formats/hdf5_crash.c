#include "input/formats/hdf5_crash.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/span.h"

// Not thread-local: in a module that is allocated at first use, and the loader aborts if it cannot be.
static const char *blamed_file;
static _Atomic pthread_t blamed_thread;

static void end_if_blamed(void)
{
    if (!pthread_equal(pthread_self(), blamed_thread))
        return;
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

static void on_crash(int number)
{
    end_if_blamed();
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_crashes(void)
{
    static const int numbers[] = {SIGABRT, SIGFPE, SIGSEGV};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction earlier;
        // A sanitizer's handler stays.
        if (!sigaction(numbers[i], nullptr, &earlier) && earlier.sa_handler == SIG_DFL)
            sigaction(numbers[i], &(struct sigaction){.sa_handler = on_crash, .sa_flags = SA_ONSTACK},
                      nullptr);
    }
    (void)atexit(end_if_blamed);
}

void on_crash_blame(const char *file)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_crashes);
    blamed_file = file;
    atomic_store_explicit(&blamed_thread, file ? pthread_self() : (pthread_t){}, memory_order_release);
}

void with_spare_stack(void (*function)(void))
{
    char spare[64 * KIB];
    stack_t earlier;
    bool is_set = !sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, &earlier);
    function();
    if (is_set)
        sigaltstack(&earlier, nullptr);
}
