// For LD_PRELOAD: fails the allocation whose number, from 1, is in FAIL_ALLOCATION. With 0 there, none fails,
// and their count is the last line on standard error.
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static atomic_long allocations;
static long doomed = -1;

typedef int main_function(int count, char **arguments, char **environment);
typedef int start_function(main_function *, int, char **, void *, void *, void *, void *);
static main_function *real_main;

static int counted_main(int count, char **arguments, char **environment)
{
    const char *number = getenv("FAIL_ALLOCATION");
    doomed = number ? strtol(number, nullptr, 10) : -1;
    return real_main(count, arguments, environment);
}

// Counting starts with main(), since the CUDA runtime's constructors do not survive a failure.
int __libc_start_main(main_function *main, int count, char **arguments, void *init, void *fini,
                      void *loader_fini, void *stack_end)
{
    start_function *start = dlsym(RTLD_NEXT, "__libc_start_main");
    real_main = main;
    return start(counted_main, count, arguments, init, fini, loader_fini, stack_end);
}

[[gnu::destructor]] static void print_count(void)
{
    if (!doomed)
        fprintf(stderr, "%ld\n", allocations);
}

static bool fails(void)
{
    if (doomed < 0 || ++allocations != doomed)
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return fails() ? nullptr : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return fails() ? nullptr : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return fails() ? nullptr : __libc_realloc(ptr, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return fails() ? nullptr : __libc_memalign(alignment, size);
}

int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    *memptr = aligned_alloc(alignment, size);
    return *memptr ? 0 : ENOMEM;
}
