#include "base/memory.h"

#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/cgroup.h"
#include "base/integers.h"

// Asking the system costs more than a smaller allocation risks.
#define CHECKED_FROM (64 * MIB)

uint64_t memory_available(void)
{
    static const char key[] = "MemAvailable:";
    uint64_t available = cgroup_memory_limit();
    FILE *file = fopen("/proc/meminfo", "re");
    if (!file)
        return available;
    char line[128];
    while (fgets(line, sizeof line, file))
        if (!strncmp(line, key, strlen(key)))
            available = smaller(available, strtoull(line + strlen(key), nullptr, 10) * KIB);
    fclose(file);
    return available;
}

bool memory_has_room(double bytes)
{
    return bytes < CHECKED_FROM || bytes <= (double)memory_available();
}

static bool can_back(uint64_t count, size_t size, size_t *bytes)
{
    return !ckd_mul(bytes, count, size) && memory_has_room((double)*bytes);
}

static void *adopt(void *block, uint64_t count, size_t size, struct error *error)
{
    if (!block) {
        error_set(error, 0, "too little memory for %.0f bytes; free some, or use a larger machine",
                  (double)count * (double)size);
        return nullptr;
    }
    if (count * size >= 2 * HUGE_PAGE) {
        size_t into_page = (uintptr_t)block % (size_t)getpagesize();
        madvise((char *)block - into_page, count * size + into_page, MADV_HUGEPAGE);
    }
    return block;
}

void *allocate(uint64_t count, size_t size, struct error *error)
{
    size_t bytes;
    return adopt(can_back(count, size, &bytes) ? calloc(larger(bytes, 1), 1) : nullptr, count, size, error);
}

char *copy_text(const char *text, size_t size, struct error *error)
{
    char *copy = allocate(size + 1, 1, error);
    return copy && size ? memcpy(copy, text, size) : copy;
}

bool buffer_reserve(struct buffer *buffer, uint64_t count, size_t size, struct error *error)
{
    size_t bytes;
    if (buffer->data && !ckd_mul(&bytes, count, size) && bytes <= buffer->capacity)
        return true;
    // Growing by half keeps repeated appends linear.
    count = larger(larger(count, 1), (buffer->capacity + buffer->capacity / 2) / size);
    void *grown =
        adopt(can_back(count, size, &bytes) ? realloc(buffer->data, bytes) : nullptr, count, size, error);
    TRY(grown);
    *buffer = (struct buffer){grown, bytes};
    return true;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){};
}
