#include "input/source.h"

#include <errno.h>
#include <fcntl.h>
#include <isa-l/crc.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/integers.h"
#include "input/mapping.h"

#define COPY_BYTES (256 * KIB)
// Mapping a smaller file costs more than copying it, and threads that map files wait for each other.
#define LARGEST_COPIED_FILE (256 * KIB)
#define READ_AHEAD_BYTES (256 * MIB)
#define LARGE_MAPPING (32 * MIB)
// Unmapping what so many faults have mapped takes as long as starting a thread.
#define FAULTS_A_THREAD 128

struct source {
    uint64_t position, size;

    // The bytes from `position` that are in memory: all of them, or a producer's look-ahead.
    const char *ahead;
    size_t ahead_size;
    struct buffer owned;

    const struct producer *producer; // nullptr if all the bytes are in memory
    void *state;
    uint64_t produced;
    bool ended;

    int descriptor;
    struct stat opened_as;
    bool keeps_checksum;
    uint32_t checksum;
    struct span whole_file; // mapped or copied
    void *mapping;          // nullptr if it is copied
    bool maps_descriptor;   // and not a temporary copy
    uint64_t faults_before;
};

static void hold_file(struct source *source, const char *bytes, size_t start, size_t end)
{
    source->whole_file = (struct span){bytes, end};
    source->ahead = bytes + start;
    source->ahead_size = end - start;
    source->size = source->position + source->ahead_size;
}

static bool copy_file(struct source *source, size_t start, size_t end)
{
    struct error ignored; // mapping may still work
    TRY(end <= LARGEST_COPIED_FILE && buffer_reserve(&source->owned, end, 1, &ignored));
    TRY(pread(source->descriptor, source->owned.data, end, 0) == (ssize_t)end);
    hold_file(source, source->owned.data, start, end);
    return true;
}

static bool map_file(struct source *source, int descriptor, size_t start, size_t end)
{
    char *mapping = mapping_open(descriptor, end);
    TRY(mapping);
    source->mapping = mapping;
    source->faults_before = end >= LARGE_MAPPING ? mapping_count_faults() : 0;
    hold_file(source, mapping, start, end);
    return true;
}

static bool read_descriptor(void *state, void *into, size_t capacity, size_t *got, struct error *error)
{
    struct source *source = state;
    ssize_t count = TEMP_FAILURE_RETRY(read(source->descriptor, into, capacity));
    if (count < 0)
        return fail(error, "cannot read: %s", strerror(errno));
    *got = (size_t)count;
    if (source->keeps_checksum)
        source->checksum = crc32_gzip_refl(source->checksum, into, *got);
    return true;
}

static struct source *new_source(struct error *error)
{
    struct source *source = allocate(1, sizeof *source, error);
    if (source)
        *source = (struct source){.descriptor = -1, .size = UNKNOWN_SIZE, .ahead = ""};
    return source;
}

static bool open_file(struct source *source, const char *path, struct error *error)
{
    static const struct producer descriptor_producer = {.read = read_descriptor};
    source->descriptor = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
    if (source->descriptor < 0 || fstat(source->descriptor, &source->opened_as))
        return fail(error, "cannot open: %s; check the name", strerror(errno));
    if (S_ISDIR(source->opened_as.st_mode))
        return fail(error, "is a directory; name the files in it");

    off_t start = lseek(source->descriptor, 0, SEEK_CUR);
    off_t end = source->opened_as.st_size;
    bool has_size = S_ISREG(source->opened_as.st_mode) && start >= 0 && start < end;
    if (has_size && copy_file(source, (size_t)start, (size_t)end))
        return true;
    source->maps_descriptor = has_size && map_file(source, source->descriptor, (size_t)start, (size_t)end);
    if (source->maps_descriptor)
        return true;
    // A larger pipe lets the writer run ahead; anything else refuses, harmlessly.
    fcntl(source->descriptor, F_SETPIPE_SZ, (int)MIB);
    source->producer = &descriptor_producer;
    source->state = source;
    return true;
}

struct source *source_open(const char *path, struct error *error)
{
    struct source *source = new_source(error);
    if (source && open_file(source, path, error))
        return source;
    source_close(source);
    return nullptr;
}

struct source *source_from_producer(const struct producer *producer, void *state, uint64_t size,
                                    struct error *error)
{
    struct source *source = new_source(error);
    if (!source) {
        if (producer->close)
            producer->close(state);
        return nullptr;
    }
    source->producer = producer;
    source->state = state;
    source->size = size;
    return source;
}

struct source *source_from_memory(const void *bytes, size_t size, struct error *error)
{
    struct source *source = new_source(error);
    if (source) {
        source->ahead = bytes ? bytes : "";
        source->size = source->ahead_size = size;
    }
    return source;
}

struct source *source_from_allocation(void *bytes, size_t size, struct error *error)
{
    struct source *source = source_from_memory(bytes, size, error);
    if (source)
        source->owned = (struct buffer){bytes, size};
    else
        free(bytes);
    return source;
}

static void close_producer(struct source *source)
{
    if (source->producer && source->producer->close)
        source->producer->close(source->state);
    source->producer = nullptr;
}

void source_close(struct source *source)
{
    if (!source)
        return;
    close_producer(source);
    if (source->mapping)
        munmap(source->mapping, source->whole_file.size);
    if (source->descriptor >= 0)
        close(source->descriptor);
    buffer_free(&source->owned);
    free(source);
}

uint64_t source_position(const struct source *source)
{
    return source->position;
}

uint64_t source_remaining(const struct source *source)
{
    return source->size == UNKNOWN_SIZE ? UNKNOWN_SIZE
                                        : source->size - smaller(source->position, source->size);
}

const char *source_mapped(const struct source *source)
{
    return source->producer ? nullptr : source->ahead;
}

bool source_copy_out(const struct source *source, struct span *bytes, struct buffer *buffer,
                     struct error *error)
{
    if (!source->maps_descriptor)
        return true;
    TRY(buffer_reserve(buffer, bytes->size, 1, error));
    off_t offset = bytes->data - source->whole_file.data;
    // After a failure the mapping serves, and source_check_unchanged() says what is wrong.
    if (pread(source->descriptor, buffer->data, bytes->size, offset) == (ssize_t)bytes->size)
        bytes->data = buffer->data;
    return true;
}

void source_shed_pages(const struct source *source)
{
    if (source->mapping)
        mapping_shed_pages(source->mapping, source->whole_file.size, 1);
}

void source_prepare_to_close(const struct source *source, unsigned threads)
{
    size_t size = source->whole_file.size;
    if (!source->mapping || size < LARGE_MAPPING)
        return;
    // A file that is cached in huge pages takes a fault for each, and is quick to unmap.
    uint64_t faults = mapping_count_faults() - source->faults_before;
    threads = (unsigned)smaller(threads, faults / FAULTS_A_THREAD);
    if (threads > 1 && faults > 3 * size / HUGE_PAGE)
        mapping_shed_pages(source->mapping, size, threads);
}

void source_read_ahead(const struct source *source)
{
    if (source->mapping)
        madvise(source->mapping, smaller(source->whole_file.size, READ_AHEAD_BYTES), MADV_WILLNEED);
}

static struct span consume_ahead(struct source *source, uint64_t size)
{
    struct span bytes = {source->ahead, smaller(size, source->ahead_size)};
    source->ahead += bytes.size;
    source->ahead_size -= bytes.size;
    source->position += bytes.size;
    return bytes;
}

bool source_can_read_at(const struct source *source)
{
    return source->producer && source->producer->read_at;
}

bool source_read_at(const struct source *source, uint64_t position, void *into, size_t size,
                    struct error *error)
{
    return source->producer->read_at(source->state, position, into, size, error);
}

// Fills into[*filled … size), or as much as there is.
static bool produce(struct source *source, char *into, size_t size, size_t *filled, struct error *error)
{
    while (*filled < size && source->producer && !source->ended) {
        size_t got = 0;
        if (source_can_read_at(source)) {
            got = smaller(size - *filled, source->size - source->produced);
            TRY(!got || source_read_at(source, source->produced, into + *filled, got, error));
        } else {
            TRY(source->producer->read(source->state, into + *filled, size - *filled, &got, error));
        }
        source->produced += got;
        source->ended = !got;
        *filled += got;
    }
    return true;
}

bool source_peek(struct source *source, size_t size, struct span *bytes, struct error *error)
{
    // In steps, so that a size that a header only claims is never allocated.
    while (source->producer && !source->ended && source->ahead_size < size) {
        size_t goal = smaller(size, larger(2 * source->ahead_size, MIB));
        if (source->ahead_size)
            source->ahead = memmove(source->owned.data, source->ahead, source->ahead_size);
        TRY(buffer_reserve(&source->owned, goal, 1, error));
        source->ahead = source->owned.data;
        TRY(produce(source, source->owned.data, goal, &source->ahead_size, error));
    }
    *bytes = (struct span){source->ahead, smaller(size, source->ahead_size)};
    return true;
}

bool source_read(struct source *source, void *into, size_t size, size_t *got, struct error *error)
{
    struct span ahead = consume_ahead(source, size);
    if (ahead.size)
        memcpy(into, ahead.data, ahead.size);
    *got = ahead.size;
    TRY(produce(source, into, size, got, error));
    source->position += *got - ahead.size;
    return true;
}

bool source_take(struct source *source, size_t size, struct buffer *buffer, struct span *bytes,
                 struct error *error)
{
    if (!source->producer) {
        *bytes = consume_ahead(source, size);
        return true;
    }
    TRY(buffer_reserve(buffer, size, 1, error));
    bytes->data = buffer->data;
    return source_read(source, buffer->data, size, &bytes->size, error);
}

bool source_skip(struct source *source, uint64_t size, uint64_t *skipped, struct error *error)
{
    *skipped = consume_ahead(source, size).size;
    if (source_can_read_at(source) && *skipped < size) {
        uint64_t unmade = smaller(size - *skipped, source_remaining(source));
        source->produced = source->position += unmade;
        *skipped += unmade;
    }
    while (*skipped < size) {
        struct span bytes;
        TRY(source_peek(source, smaller(size - *skipped, COPY_BYTES), &bytes, error));
        if (!bytes.size)
            break;
        *skipped += consume_ahead(source, bytes.size).size;
    }
    return true;
}

static bool fail_to_spool(const char *folder, struct error *error)
{
    return fail(error, "cannot keep a temporary copy in %s: %s; set TMPDIR to a folder with room", folder,
                strerror(errno));
}

static bool spool_into(struct source *source, FILE *file, const char *folder, struct error *error)
{
    uint64_t position = source->position;
    struct span bytes;
    do {
        TRY(source_peek(source, COPY_BYTES, &bytes, error));
        if (fwrite(bytes.data, 1, bytes.size, file) != bytes.size || fflush(file))
            return fail_to_spool(folder, error);
    } while (consume_ahead(source, bytes.size).size);

    size_t size = source->position - position;
    source->size = source->position = position;
    close_producer(source);
    return !size || map_file(source, fileno(file), 0, size) || fail_to_spool(folder, error);
}

bool source_spool(struct source *source, struct error *error)
{
    if (!source->producer)
        return true;
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : P_tmpdir;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/arrstat-XXXXXX", folder);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        return fail_to_spool(folder, error);
    unlink(path);
    FILE *file = fdopen(descriptor, "w");
    if (!file) {
        close(descriptor);
        return fail_to_spool(folder, error);
    }
    bool spooled = spool_into(source, file, folder, error);
    fclose(file);
    return spooled;
}

void source_checksum_stream(struct source *source)
{
    source->keeps_checksum = true;
}

uint32_t source_fingerprint(const struct source *source)
{
    const struct stat *status = &source->opened_as;
    if (!S_ISREG(status->st_mode) || !source->whole_file.data)
        return source->checksum;
    const int64_t facts[] = {status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec};
    const unsigned char *bytes = (const unsigned char *)source->whole_file.data;
    size_t sample = smaller(source->whole_file.size, 4 * KIB);
    uint32_t checksum = crc32_gzip_refl(0, (const unsigned char *)facts, sizeof facts);
    checksum = crc32_gzip_refl(checksum, bytes, sample);
    return crc32_gzip_refl(checksum, bytes + source->whole_file.size - sample, sample);
}

bool source_check_unchanged(const struct source *source, struct error *error)
{
    const struct stat *then = &source->opened_as;
    struct stat now;
    bool lost = source->mapping && mapping_take_losses(source->mapping, source->whole_file.size);
    if (S_ISREG(then->st_mode) && then->st_size &&
        (fstat(source->descriptor, &now) || now.st_size != then->st_size ||
         memcmp(&now.st_mtim, &then->st_mtim, sizeof now.st_mtim) != 0))
        return fail(error, "changed while being read; run again once nothing writes to it");
    return !lost || fail(error, "part of it cannot be read; check the disk");
}
