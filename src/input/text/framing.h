// Cuts a table's bytes into chunks. A chunk holds the records that start in it.
#pragma once

#include <stdatomic.h>

#include "input/array.h"
#include "input/text/rows.h"

struct framer {
    const struct layout *layout;
    struct source *source;
    size_t chunk_bytes;
    bool is_ruled;                // a rule may close the table
    atomic_bool has_broken_cells; // some quotes hold line breaks

    struct span mapped; // {nullptr} for a stream
    uint64_t data_end;  // only blank lines, comments and bare delimiters follow; a stream's is found last

    uint64_t offset;    // of a stream's next chunk
    uint64_t next_data; // a line of data is known to start here
};

// A chunk's text, which starts `offset` bytes into the table's.
struct piece {
    struct stretch stretch; // in a mapped file, its start is a guess
    uint64_t offset;
    uint64_t data_end;
};

// The source stands at the first row.
void framer_start(struct framer *framer, struct array *array, const struct layout *layout);
bool framer_cut(struct framer *framer, struct workspace *workspace, struct chunk *chunk, struct error *error);

// The part of framing that can be done side by side.
struct piece framer_piece(const struct framer *framer, const struct chunk *chunk);
