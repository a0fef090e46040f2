// Allocation that reports failure, and refuses sizes the machine cannot back before the kernel overcommits
// them.
#pragma once

#include <stddef.h>

#include "base/error.h"

#ifdef __cplusplus
extern "C" {
#endif

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define HUGE_PAGE (2 * MIB)
#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

// Bytes that are not NUL-terminated.
struct span {
    const char *data;
    size_t size;
};

// Growable scratch memory; all zeros is an empty buffer.
struct buffer {
    void *data;
    size_t capacity;
};

// Within the machine's free memory and the cgroup's limit.
uint64_t memory_available(void);
// For memory that is allocated in parts: until it is touched it counts as free, so the parts cannot tell.
bool memory_has_room(double bytes);

// Zeroed, and released by free(). nullptr only on failure. Large blocks use huge pages where the system has
// them.
void *allocate(uint64_t count, size_t size, struct error *error);
char *copy_text(const char *text, size_t size, struct error *error);

// Keeps the contents.
bool buffer_reserve(struct buffer *buffer, uint64_t count, size_t size, struct error *error);
void buffer_free(struct buffer *buffer);

#ifdef __cplusplus
}
#endif
