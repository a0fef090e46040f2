// An open array, and the decoder that turns its bytes into tiles. Whatever the format, the decoder is the
// dense one (dense.h) or the text one (text/table.h).
#pragma once

#include "common/tile.h"
#include "input/options.h"
#include "input/sparse.h"

// A numbered piece of an array's bytes. Only `index` and `size` mean anything outside the decoder.
struct chunk {
    uint64_t index;
    size_t size; // of the input that it covers; 0 at the end
    const char *bytes;
    struct region region;
};

// One worker's memory: a chunk and its tile live here until the worker frames another.
struct workspace {
    struct buffer bytes, values, residues, spellings, scratch;
    struct region last_region; // for a decoder that returns to those bytes while they are in the cache
};

// How the reader of an array wants it cut.
struct tiling {
    size_t chunk_bytes;
    unsigned threads;      // the most chunks that are framed and not yet decoded
    bool ignores_rows;     // first_line may be left wrong, so a text chunk need not wait for those before it
    bool wants_spellings;  // see struct tile; then text columns may be selected
    bool takes_unaligned;  // a tile without residues may start at any byte
    bool wants_whole_rows; // a tile has every selected column
    bool wants_row_order; // unless the array is seekable, tiles follow in row-major order: rows, or pieces of
                          // one
    bool wants_seeking;   // if the decoder can fetch, it spools a stream in order to
    bool goes_down_columns; // tall tiles are worth gathering
    bool is_gathered;       // tiles are small and will be copied, so mapping their pages would not pay
    bool for_gpu;           // large tiles, and one stretch of columns after another, suit the card
};

struct array;
struct gpu_lane;

// Calls come in this order: start, then frame and decode (or skip) for each chunk, or else fetch; finish;
// close.
struct decoder {
    // Optional. See array_reshape().
    bool (*reshape)(struct array *array, const struct shape *shape, struct error *error);

    // The selection is fixed. Sets the array's `transposed`, `seekable` and `chunk_count`.
    bool (*start)(struct array *array, struct error *error);

    // Cuts the next chunk, whose `index` is set. Called one at a time, and must be quick for a mapped file.
    bool (*frame)(struct array *array, struct workspace *workspace, struct chunk *chunk, struct error *error);

    // Called side by side. Every framed chunk reaches decode, decode_on_gpu or skip at once, so these may
    // wait for what earlier chunks publish. The tile may be empty. The lowest chunk's error is the one
    // reported.
    bool (*decode)(struct array *array, struct workspace *workspace, const struct chunk *chunk,
                   struct tile *tile, struct error *error);

    // Optional. Leaves a contiguous tile on the card and sets `*on_card`, or hands the chunk to decode.
    bool (*decode_on_gpu)(struct array *array, struct workspace *workspace, const struct chunk *chunk,
                          struct gpu_lane *lane, struct tile *tile, bool *on_card, struct error *error);

    // Optional. For another shard's chunk: keeps count of rows and lines, and converts nothing.
    bool (*skip)(struct array *array, struct workspace *workspace, const struct chunk *chunk,
                 struct error *error);

    // If the array is seekable: any region, in either orientation, side by side.
    bool (*fetch)(struct array *array, struct workspace *workspace, struct region region, struct tile *tile,
                  struct error *error);

    // Settles the schema. A shard may come here before the end.
    bool (*finish)(struct array *array, struct error *error);
    void (*close)(void *state);
};

struct array {
    const char *file;   // as typed, less any :NAME
    const char *name;   // nullptr unless the file holds named arrays
    const char *format; // its name
    char details[256];  // how it is being read, for `info` and --verbose
    const struct read_options *options;

    struct schema schema;
    struct selection selection; // --columns if given, else all
    uint64_t input_bytes;       // left to decode, or UNKNOWN_SIZE
    bool is_text;               // it costs more a byte

    const struct sparse *sparse; // the same elements without the zeros, if the file stores them so

    struct source *source;      // where the decoder reads
    struct source *file_source; // the file itself; the array closes `source` if that is another
    const struct decoder *decoder;
    void *state;

    struct tiling tiling;
    bool transposed, seekable;
    uint64_t chunk_count;    // or UNKNOWN_SIZE
    uint64_t pipes_checksum; // of the pipes among joined files, once they are finished
};

// Replaces the selection, and takes over its positions.
void array_select(struct array *array, struct selection selection);
void array_select_all(struct array *array);

// Narrows the selection to the numeric columns; an error if a table has none, or --columns names a text
// column.
bool array_select_numeric(struct array *array, struct error *error);

// Reshapes in row-major order, before any selection. One axis may be UNKNOWN_SIZE. Not for tables.
bool array_reshape(struct array *array, const struct shape *shape, struct error *error);

// Whether the stored elements in `sparse` are few, and are all that the options need.
bool array_is_sparse(const struct array *array);

// These wrap the decoder's start and finish, and name the file in an error.
bool array_start(struct array *array, const struct tiling *tiling, struct error *error);
bool array_finish(struct array *array, struct error *error);
void array_close(struct array *array);

// Starts, reads and finishes the array on this thread, in tiles of whole rows. `visit` may be nullptr.
// They have spellings if the array's tiling already asks for them.
typedef bool (*tile_visitor)(void *context, const struct tile *tile, struct error *error);
bool array_read_in_order(struct array *array, tile_visitor visit, void *context, struct error *error);

// Turns a tile of any other type into doubles, which live in the buffers.
bool tile_widen(struct tile *tile, struct buffer *into, struct buffer *residues_into, struct error *error);

void workspace_free(struct workspace *workspace);
