#include "input/read_ahead.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/integers.h"

#define BLOCKS 4
#define BLOCK_BYTES (256 * KIB)
// A header or a small file is read before a thread would pay.
#define THREAD_FROM (2 * MIB)

struct ahead {
    struct source *source;
    pthread_t thread;
    bool has_thread;
    size_t taken; // of the oldest block

    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t filled, emptied; // blocks
    bool is_closing;
    char *blocks;
    size_t sizes[BLOCKS];
    bool has_ended, has_failed; // at the last block filled
    struct error error;
};

static void *fill_blocks(void *state)
{
    struct ahead *ahead = state;
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->is_closing && !ahead->has_ended) {
        if (ahead->filled - ahead->emptied == BLOCKS) {
            pthread_cond_wait(&ahead->changed, &ahead->lock);
            continue;
        }
        pthread_mutex_unlock(&ahead->lock);
        size_t block = ahead->filled % BLOCKS;
        bool is_read = source_read(ahead->source, ahead->blocks + block * BLOCK_BYTES, BLOCK_BYTES,
                                   &ahead->sizes[block], &ahead->error);
        pthread_mutex_lock(&ahead->lock);
        ahead->has_failed = !is_read;
        ahead->has_ended = !is_read || ahead->sizes[block] < BLOCK_BYTES;
        ahead->filled += ahead->sizes[block] > 0;
        pthread_cond_signal(&ahead->changed);
    }
    pthread_mutex_unlock(&ahead->lock);
    return nullptr;
}

// What was made before a failure comes first, as it would without the thread.
static bool take_from_blocks(struct ahead *ahead, void *into, size_t capacity, size_t *got,
                             struct error *error)
{
    pthread_mutex_lock(&ahead->lock);
    while (ahead->emptied == ahead->filled && !ahead->has_ended)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    bool is_at_end = ahead->emptied == ahead->filled;
    pthread_mutex_unlock(&ahead->lock);
    *got = 0;
    if (is_at_end) {
        *error = ahead->error;
        return !ahead->has_failed;
    }
    size_t block = ahead->emptied % BLOCKS;
    *got = smaller(capacity, ahead->sizes[block] - ahead->taken);
    memcpy(into, ahead->blocks + block * BLOCK_BYTES + ahead->taken, *got);
    ahead->taken = (ahead->taken + *got) % ahead->sizes[block];
    if (!ahead->taken) {
        pthread_mutex_lock(&ahead->lock);
        ahead->emptied++;
        pthread_cond_signal(&ahead->changed);
        pthread_mutex_unlock(&ahead->lock);
    }
    return true;
}

static bool read_some(void *state, void *into, size_t capacity, size_t *got, struct error *error)
{
    struct ahead *ahead = state;
    if (!ahead->blocks && source_position(ahead->source) >= THREAD_FROM) {
        TRY(ahead->blocks = allocate(BLOCKS, BLOCK_BYTES, error));
        ahead->has_thread = !pthread_create(&ahead->thread, nullptr, fill_blocks, ahead);
    }
    return ahead->has_thread ? take_from_blocks(ahead, into, capacity, got, error)
                             : source_read(ahead->source, into, capacity, got, error);
}

static void close_ahead(void *state)
{
    struct ahead *ahead = state;
    pthread_mutex_lock(&ahead->lock);
    ahead->is_closing = true;
    pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    if (ahead->has_thread)
        pthread_join(ahead->thread, nullptr);
    source_close(ahead->source);
    free(ahead->blocks);
    free(ahead);
}

struct source *read_ahead_of(struct source *source, unsigned threads, struct error *error)
{
    static const struct producer producer = {.read = read_some, .close = close_ahead};
    if (threads == 1)
        return source;
    struct ahead *ahead = source ? allocate(1, sizeof *ahead, error) : nullptr;
    if (!ahead) {
        source_close(source);
        return nullptr;
    }
    *ahead = (struct ahead){source, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    return source_from_producer(&producer, ahead, source_remaining(source), error);
}
