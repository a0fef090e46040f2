// Bytes, read from front to back: a mapped file, a pipe, a decompressor.
#pragma once

#include "base/memory.h"

#define UNKNOWN_SIZE UINT64_MAX

// What makes the bytes of a source that is not in memory.
struct producer {
    // Gives at least one byte, or none at the end. Calls come one at a time, from any thread.
    bool (*read)(void *state, void *into, size_t capacity, size_t *got, struct error *error);
    void (*close)(void *state); // may be nullptr

    // In place of `read`, for bytes of a known size of which any stretch can be made, side by side.
    bool (*read_at)(void *state, uint64_t position, void *into, size_t size, struct error *error);
};

struct source;

// Each of these gives nullptr on failure, having closed or freed what it was to own.
struct source *source_open(const char *path, struct error *error); // "-" is standard input
struct source *source_from_producer(const struct producer *producer, void *state, uint64_t size,
                                    struct error *error);
struct source *source_from_memory(const void *bytes, size_t size, struct error *error); // borrows them
struct source *source_from_allocation(void *bytes, size_t size, struct error *error); // frees them on closing
void source_close(struct source *source);

uint64_t source_position(const struct source *source);
uint64_t source_remaining(const struct source *source); // or UNKNOWN_SIZE

// All the remaining bytes if they are in memory or mapped, else nullptr. Nothing past them may be read.
const char *source_mapped(const struct source *source);

// Points `*bytes`, which lie in source_mapped(), at a copy in `buffer` if that spares mapping a file's pages.
bool source_copy_out(const struct source *source, struct span *bytes, struct buffer *buffer,
                     struct error *error);
// Asks the system to start reading a mapped file from its disk.
void source_read_ahead(const struct source *source);

// Stops the pages of a mapped file that have been read from counting as the process's memory. They stay
// valid.
void source_shed_pages(const struct source *source);

// Does so on several threads if the pages are small, since one would take as long over it as all did to read
// them.
void source_prepare_to_close(const struct source *source, unsigned threads);
// Makes source_mapped() succeed, by way of a temporary file that has no name.
bool source_spool(struct source *source, struct error *error);

// The next `size` bytes, or all that remain. They stay valid until the next call on a source that is not
// mapped.
bool source_peek(struct source *source, size_t size, struct span *bytes, struct error *error);

// As source_peek(), but consumes the bytes, and uses `buffer` unless the source is mapped.
bool source_take(struct source *source, size_t size, struct buffer *buffer, struct span *bytes,
                 struct error *error);

// `*got` is short only at the end.
bool source_read(struct source *source, void *into, size_t size, size_t *got, struct error *error);
bool source_skip(struct source *source, uint64_t size, uint64_t *skipped, struct error *error);

// Tells one file from another: by its size, time and first and last bytes, or for a stream, by all that has
// been read since source_checksum_stream().
uint32_t source_fingerprint(const struct source *source);
void source_checksum_stream(struct source *source);

// Only if the producer has read_at. Skipping such bytes costs nothing, and they can be read afterwards.
bool source_can_read_at(const struct source *source);
bool source_read_at(const struct source *source, uint64_t position, void *into, size_t size,
                    struct error *error);

// Fails if a file was cut or written since it was opened. A cut mapping reads as zeros until this is asked.
bool source_check_unchanged(const struct source *source, struct error *error);
