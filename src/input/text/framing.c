#include "input/text/framing.h"

// With a record's length, this keeps offsets into a chunk within 32 bits.
#define LARGEST_CHUNK (64 * MIB)
#define FIRST_LOOK_AHEAD KIB

static bool holds_data(const struct framer *framer, struct span line)
{
    const struct dialect *dialect = &framer->layout->dialect;
    return record_split(dialect, line, 0, (struct cells){}, 0).kind >= RECORD_ROW &&
           !(framer->is_ruled && line_is_rule(line, dialect->delimiter));
}

static size_t find_data_end(const struct framer *framer, struct span text)
{
    for (size_t end = text.size; end;) {
        size_t start = end;
        while (start && is_line_break(text.data[start - 1]))
            start--;
        size_t line_end = start;
        while (start && !is_line_break(text.data[start - 1]) && line_end - start <= LONGEST_RECORD)
            start--;
        if (holds_data(framer, (struct span){text.data + start, line_end - start}))
            return next_line(text, line_end);
        end = start;
    }
    return 0;
}

void framer_start(struct framer *framer, struct array *array, const struct layout *layout)
{
    framer->layout = layout;
    framer->source = array->source;
    framer->chunk_bytes = smaller(array->tiling.chunk_bytes, LARGEST_CHUNK);
    framer->data_end = array->chunk_count = UNKNOWN_SIZE;
    const char *mapped = source_mapped(array->source);
    if (!mapped)
        return;
    framer->mapped = (struct span){mapped, source_remaining(array->source)};
    framer->data_end = find_data_end(framer, framer->mapped);
    array->chunk_count = divide_up(framer->data_end, framer->chunk_bytes);
}

// Where the records end that start in the first `limit` bytes of a stream's chunk; 0 if `text` is too short
// to tell.
static bool find_records_end(const struct framer *framer, struct span text, size_t limit,
                             struct buffer *scratch, size_t *end, struct error *error)
{
    struct stretch stretch = {text, 0, limit};
    struct rows rows = {};
    size_t lines_end = next_line(text, limit - 1);
    if (lines_end < text.size && memchr(text.data, '"', lines_end))
        TRY(rows_split(framer->layout, &stretch, scratch, &rows, error));
    // The rows end sooner at a fault, after which none are read.
    *end = larger(rows.end, lines_end);
    if (*end == text.size)
        *end = 0;
    return true;
}

static bool read_records(struct framer *framer, struct workspace *workspace, size_t *size,
                         struct error *error)
{
    struct buffer *bytes = &workspace->bytes;
    TRY(buffer_reserve(bytes, framer->chunk_bytes + FIRST_LOOK_AHEAD, 1, error));
    TRY(source_read(framer->source, bytes->data, framer->chunk_bytes, size, error));
    size_t end = 0;
    for (size_t wanted = FIRST_LOOK_AHEAD; *size && !end; wanted = smaller(4 * wanted, LONGEST_RECORD + 2)) {
        struct span ahead;
        TRY(source_peek(framer->source, wanted, &ahead, error));
        TRY(buffer_reserve(bytes, *size + ahead.size, 1, error));
        memcpy((char *)bytes->data + *size, ahead.data, ahead.size);
        struct span text = {bytes->data, *size + ahead.size};
        TRY(find_records_end(framer, text, *size, &workspace->scratch, &end, error));
        if (!end && (ahead.size < wanted || wanted > LONGEST_RECORD + 1))
            end = text.size;
    }
    uint64_t skipped;
    TRY(source_skip(framer->source, end - *size, &skipped, error));
    *size = end;
    return true;
}

// Looks past the lines that hold no data. If the stream ends in them, sets `*follows` to false.
static bool find_next_data(struct framer *framer, bool *follows, struct error *error)
{
    size_t at = 0;
    *follows = framer->next_data >= framer->offset;
    for (size_t wanted = FIRST_LOOK_AHEAD; !*follows; wanted *= 2) {
        struct span ahead;
        TRY(source_peek(framer->source, wanted, &ahead, error));
        bool has_ended = ahead.size < wanted;
        while (at < ahead.size && !*follows) {
            size_t end = next_line(ahead, at);
            if (end == ahead.size && !has_ended && end - at <= LONGEST_RECORD)
                break;
            *follows = holds_data(framer, (struct span){ahead.data + at, end - at});
            framer->next_data = framer->offset + at;
            at = end;
        }
        if (has_ended)
            break;
    }
    return true;
}

// A stream's chunk holds whole records, and its region says where they lie in the table's text.
static bool cut_stream(struct framer *framer, struct workspace *workspace, struct chunk *chunk,
                       struct error *error)
{
    if (framer->data_end != UNKNOWN_SIZE)
        return true;
    bool follows;
    TRY(read_records(framer, workspace, &chunk->size, error));
    uint64_t offset = framer->offset;
    framer->offset += chunk->size;
    TRY(find_next_data(framer, &follows, error));
    chunk->bytes = workspace->bytes.data;
    if (!follows || !chunk->size)
        framer->data_end = offset + find_data_end(framer, (struct span){chunk->bytes, chunk->size});
    chunk->region = (struct region){.first_offset = offset, .width = framer->data_end};
    return true;
}

bool framer_cut(struct framer *framer, struct workspace *workspace, struct chunk *chunk, struct error *error)
{
    chunk->size = 0;
    if (!framer->mapped.data)
        return cut_stream(framer, workspace, chunk, error);
    uint64_t offset = smaller(chunk->index * framer->chunk_bytes, framer->data_end);
    chunk->bytes = framer->mapped.data + offset;
    chunk->size = smaller(framer->chunk_bytes, framer->data_end - offset);
    return true;
}

// If the first lone quote seems to close a cell, the chunk began inside it.
static size_t skip_broken_cell(const struct stretch *stretch, char delimiter)
{
    const char *text = stretch->text.data;
    const char *end = text + stretch->limit;
    for (const char *at = text + stretch->start; at < end && (at = memchr(at, '"', (size_t)(end - at)));) {
        const char *first = at;
        while (at < end && *at == '"')
            at++;
        if ((at - first) % 2 == 0 || at == end)
            continue;
        bool may_close = *at == delimiter || is_line_break(*at);
        bool may_open = first > text && first[-1] == delimiter;
        return may_close && !may_open ? next_line(stretch->text, (size_t)(at - text)) : stretch->start;
    }
    return stretch->start;
}

struct piece framer_piece(const struct framer *framer, const struct chunk *chunk)
{
    if (!framer->mapped.data) {
        uint64_t offset = chunk->region.first_offset;
        uint64_t data_end = chunk->region.width;
        return (struct piece){
            {{chunk->bytes, chunk->size}, 0, smaller(chunk->size, data_end - offset)}, offset, data_end};
    }
    uint64_t offset = (uint64_t)(chunk->bytes - framer->mapped.data);
    struct stretch stretch = {{chunk->bytes, framer->mapped.size - offset}, 0, chunk->size};
    if (offset) {
        stretch.start = next_line((struct span){chunk->bytes - 1, chunk->size + 1}, 0) - 1;
        if (framer->has_broken_cells)
            stretch.start = skip_broken_cell(&stretch, framer->layout->dialect.delimiter);
    }
    return (struct piece){stretch, offset, framer->data_end};
}
