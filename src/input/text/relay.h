// Passes the position, row count and line count from chunk to chunk.
//
// Only the chunks before it can tell whether a chunk begins inside quotes. So each chunk guesses where its
// first record starts, splits its text, posts what it found, and converts it. By then the earlier chunks have
// nearly always posted too, and the guess can be checked without waiting.
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

struct place {
    uint64_t offset, row, line;
};

enum verdict {
    VERDICT_PENDING,
    VERDICT_RIGHT,
    VERDICT_WRONG, // post again, from `before.offset`
    VERDICT_VOID,  // the chunk has no rows: a record spans it, or the table has stopped before it
};

struct leg {
    uint64_t chunk;
    uint64_t start, limit, end; // as in struct stretch and struct rows
    uint64_t rows, lines;
    bool stops;   // no rows follow
    bool is_lost; // it could not be split, from whatever start

    _Atomic enum verdict verdict;
    struct place before;
    struct leg *next;
};

struct relay {
    pthread_mutex_t lock;
    pthread_cond_t judged;
    struct leg *posted; // and not yet judged, in order
    uint64_t next_chunk;
    struct place place;
    atomic_bool has_stopped;
};

void relay_init(struct relay *relay, uint64_t first_line);

// Every chunk must post until its verdict is not VERDICT_WRONG, and wait after each post.
void relay_post(struct relay *relay, struct leg *leg);
enum verdict relay_wait(struct relay *relay, const struct leg *leg);
