// The least that any reduction must do: every thread reads a word from each cache line of its part of a
// mapped file.
#include <stdio.h>

#include "base/parallel.h"
#include "mapped.h"

static _Atomic uint64_t total;

static void scan(void *file, unsigned)
{
    for (struct span piece = next_piece(file); piece.size; piece = next_piece(file)) {
        uint64_t sum = 0;
        for (size_t word = 0; word < piece.size / sizeof sum; word += 8)
            sum += ((const uint64_t *)piece.data)[word];
        total += sum;
    }
}

int main(int count, char **arguments)
{
    struct mapped file;
    struct error error;
    for (int i = 1; i < count; i++) {
        if (!map_whole(arguments[i], &file, &error)) {
            log_error(&error);
            return STATUS_TROUBLE;
        }
        parallel_run(available_cpus(), scan, &file);
    }
    printf("%llx\n", (unsigned long long)total);
    return STATUS_OK;
}
