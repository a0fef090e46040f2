// What the decoders of joined files share: the files, called parts, which are open only while they are read.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "input/joined/joined.h"

struct open_part {
    struct input input;
    struct array array;
};

enum part_state { PART_WAITING, PART_STARTING, PART_STARTED, PART_FAILED, PART_DONE };

struct part {
    _Atomic enum part_state state;
    struct open_part *open; // the first stays open from the survey, since it may be a pipe
    uint64_t elements;      // UNKNOWN_SIZE until it has been read, for some
    uint64_t bytes;
    bool is_pipe, can_seek;

    uint64_t first_row;      // set up to joined->counted
    _Atomic uint64_t claims; // the decoder's count of what keeps it open
};

// What a worker's last chunk came from. Its tile may point there until the worker frames another.
struct hand {
    const struct workspace *owner;
    struct hand *next;
    size_t part;
    uint64_t claims;

    struct chunk chunk;
    struct workspace workspace;
    bool is_decoding;
};

struct joined {
    struct joined_files files;
    struct read_options part_options;
    struct part *parts;
    char *file, *name;
    const char *format;

    struct schema model; // the first part's, which the others must fit; its types widen as they are read
    uint64_t part_width; // a part's columns, or a stacked table's numeric ones
    uint64_t *stacked_columns; // those of a stacked table
    bool stacks_rows;          // each part is one row
    bool is_reshaped;
    bool is_grid;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t counted;     // how many parts' rows are known, from the first
    size_t failed_part; // the first so far, or SIZE_MAX
    struct error failure;
    struct hand *hands;

    size_t tile_lines, tile_width, open_bands; // grid.c
    bool gathers_tiles;                        // each from many parts
    size_t current;                            // stream.c
    _Atomic size_t next_to_start;
    uint64_t next_chunk;
    bool has_stopped;
};

// For parts that can all seek: tiles form one grid, and may gather rows from several.
extern const struct decoder joined_grid_decoder;

// For the rest: one part's chunks after another's.
extern const struct decoder joined_stream_decoder, joined_gpu_stream_decoder;

// UNKNOWN_SIZE if the rows are. A row of no columns counts as one, so that its rows can still be counted.
uint64_t part_elements(const struct joined *joined, const struct shape *shape);

// Opens a part and holds it against the model, which the first one becomes.
bool part_open(struct joined *joined, size_t index, struct error *error);
void part_close(struct part *part);
bool joined_read_model(struct joined *joined, struct error *error);

// Opens and starts a part, unless that has been done. Called side by side; a failure is kept.
void part_start_if_waiting(struct array *array, size_t index);
struct array *part_start(struct array *array, size_t index, struct error *error);

// Finishes and closes a started part. A failure is also kept for joined_finish().
bool part_finish(struct array *array, size_t index, struct error *error);

// Gives the array the rows and types that are known so far.
void joined_settle(struct array *array);
// Called one at a time.
struct hand *joined_hand(struct joined *joined, const struct workspace *owner, struct error *error);

// Packs a tile's values and residues into buffers that have room, from `line` on.
void copy_lines(const struct tile *tile, size_t line, struct workspace *into);

// For struct decoder.
bool joined_reshape(struct array *array, const struct shape *shape, struct error *error);
bool joined_finish(struct array *array, struct error *error);
void joined_close(void *state);
