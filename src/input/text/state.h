// An open text table, as its decoders for the two engines share it.
#pragma once

#include "input/text/convert.h"
#include "input/text/framing.h"
#include "input/text/relay.h"

struct table {
    struct layout layout;
    struct missing_list missing;
    uint64_t first_line;
    uint64_t declared_rows; // or UNKNOWN_SIZE

    struct framer framer;
    struct relay relay;
    struct converter converter;
    atomic_bool *is_float; // for each selected column
    atomic_uint refusals;  // chunks in a row that the card has handed back
};

// A chunk on its way through the relay.
struct passage {
    struct piece piece;
    struct leg leg;
};

struct passage table_enter(struct table *table, const struct chunk *chunk);

// Posts that the passage's records, up to `end`, hold so many rows and line breaks.
void table_post(struct table *table, struct passage *passage, size_t end, size_t rows, uint64_t lines);

// Decodes on the CPU, from the passage's start or the relay's correction of it. Without a tile, only counts.
bool table_pass(struct table *table, struct passage *passage, struct workspace *workspace, struct tile *tile,
                struct error *error);

// Takes note of the merged kinds of each selected column's cells.
void table_note_kinds(struct table *table, const uint8_t *kinds);

bool table_decode_on_gpu(struct array *array, struct workspace *workspace, const struct chunk *chunk,
                         struct gpu_lane *lane, struct tile *tile, bool *on_card, struct error *error);
