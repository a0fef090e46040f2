#include "input/mapping.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/integers.h"
#include "base/parallel.h"

#define SHED_BYTES (16 * MIB)

// The pages that were lost last.
static _Atomic(char *) lost_pages[16];
static atomic_uint lost_page_count;

static void replace_lost_page(int number, siginfo_t *info, void *)
{
    size_t page = (size_t)getpagesize();
    char *start = (char *)info->si_addr - (uintptr_t)info->si_addr % page;
    lost_pages[lost_page_count++ % COUNT_OF(lost_pages)] = start;
    if (info->si_code != BUS_ADRERR ||
        mmap(start, page, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
        signal(number, SIG_DFL);
}

static void catch_lost_pages(void)
{
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = replace_lost_page, .sa_flags = SA_SIGINFO},
              nullptr);
}

char *mapping_open(int descriptor, size_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_lost_pages);
    char *mapping = mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor, 0);
    return mapping == MAP_FAILED ? nullptr : mapping;
}

bool mapping_take_losses(const char *mapping, size_t size)
{
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(lost_pages); i++) {
        char *page = lost_pages[i];
        if (page && (uintptr_t)page - (uintptr_t)mapping < size) {
            atomic_compare_exchange_strong(&lost_pages[i], &page, nullptr);
            found = true;
        }
    }
    return found;
}

uint64_t mapping_count_faults(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) ? 0 : (uint64_t)usage.ru_minflt;
}

static bool shed_piece(void *context, uint64_t index, unsigned, struct error *)
{
    const struct buffer *all = context;
    madvise((char *)all->data + index * SHED_BYTES, smaller(SHED_BYTES, all->capacity - index * SHED_BYTES),
            MADV_DONTNEED);
    return true;
}

void mapping_shed_pages(char *mapping, size_t size, unsigned threads)
{
    if (threads == 1)
        madvise(mapping, size, MADV_DONTNEED);
    else
        parallel_for(threads, divide_up(size, SHED_BYTES), shed_piece, &(struct buffer){mapping, size},
                     &(struct error){});
}
