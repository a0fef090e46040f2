#include "base/interrupt.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/memory.h"

static _Atomic(const char *) doomed_path;
static _Atomic pthread_t path_owner;
static atomic_bool erases_line;

static void undo_and_end(int number)
{
    const char *path = doomed_path;
    // On any other thread, the owner could create the file just after its removal.
    if (path && !pthread_equal(pthread_self(), path_owner) && !pthread_kill(path_owner, number))
        return;
    if (path)
        unlink(path);
    if (erases_line)
        (void)!write(STDERR_FILENO, ERASE_LINE, sizeof ERASE_LINE - 1);
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction inherited;
        // What nohup or a background job ignores stays ignored.
        if (!sigaction(numbers[i], nullptr, &inherited) && inherited.sa_handler == SIG_DFL)
            sigaction(numbers[i], &(struct sigaction){.sa_handler = undo_and_end, .sa_flags = SA_RESTART},
                      nullptr);
    }
}

static pthread_once_t catching = PTHREAD_ONCE_INIT;

void on_interrupt_remove(const char *path)
{
    pthread_once(&catching, catch_signals);
    path_owner = pthread_self();
    doomed_path = path;
}

void on_interrupt_erase_line(bool erase)
{
    pthread_once(&catching, catch_signals);
    erases_line = erase;
}
