// The files of a bare program, mapped and handed out to its threads in pieces.
#pragma once

#include <stdatomic.h>

#include "base/integers.h"
#include "base/log.h"
#include "input/source.h"

#define PIECE_BYTES (4 * MIB)

struct mapped {
    struct span bytes;
    _Atomic size_t next;
};

// The mapping lasts until the program ends.
static inline bool map_whole(const char *path, struct mapped *file, struct error *error)
{
    struct source *source = source_open(path, error);
    file->next = 0;
    return source && source_peek(source, SIZE_MAX, &file->bytes, error);
}

// Empty at the end.
static inline struct span next_piece(struct mapped *file)
{
    size_t start = smaller(atomic_fetch_add(&file->next, PIECE_BYTES), file->bytes.size);
    return (struct span){file->bytes.data + start, smaller(PIECE_BYTES, file->bytes.size - start)};
}
