#include "input/text/preview.h"
#include "base/span.h"

#include <inttypes.h>

#define FIRST_SIZE (64 * KIB)

bool preview_grow(struct preview *preview, size_t size, struct error *error)
{
    if (preview->is_whole || size <= preview->text.size)
        return true;
    size =
        source_mapped(preview->source) ? SIZE_MAX : larger(size, preview->text.size + preview->text.size / 2);
    TRY(source_peek(preview->source, size, &preview->text, error));
    preview->is_whole = preview->text.size < size;
    return true;
}

static bool consume(struct preview *preview, size_t size, struct error *error)
{
    uint64_t skipped;
    TRY(source_skip(preview->source, size, &skipped, error));
    preview->text.size = 0;
    preview->is_whole = false;
    return preview_grow(preview, FIRST_SIZE, error);
}

static bool skip_lines(struct preview *preview, uint64_t count, struct error *error)
{
    size_t at = 0;
    while (preview->first_line <= count) {
        size_t end = next_line(preview->text, at);
        if (end < preview->text.size || (preview->is_whole && at < end)) {
            preview->first_line++;
            at = end;
        } else if (preview->is_whole) {
            return fail(error, "has fewer than the %" PRIu64 " lines of --skip; give a smaller number",
                        count);
        } else {
            // The last byte may be half of a CRLF.
            TRY(consume(preview, larger(at, end - 2), error));
            at = 0;
        }
    }
    return consume(preview, at, error);
}

bool preview_open(struct preview *preview, struct error *error)
{
    size_t mark_size = strlen(BYTE_ORDER_MARK);
    preview->first_line = 1;
    TRY(preview_grow(preview, FIRST_SIZE, error));
    if (preview->text.size >= mark_size && !memcmp(preview->text.data, BYTE_ORDER_MARK, mark_size))
        TRY(consume(preview, mark_size, error));
    return !preview->options->has_skip || skip_lines(preview, preview->options->skip_lines, error);
}

void preview_close(struct preview *preview)
{
    buffer_free(&preview->scratch);
}

uint64_t preview_line(const struct preview *preview, size_t at)
{
    return preview->first_line + count_line_breaks(preview->text.data, at);
}

static struct span text_from(const struct preview *preview, size_t at)
{
    return (struct span){preview->text.data + at, preview->text.size - at};
}

static bool may_go_on(const struct preview *preview, size_t end)
{
    return end == preview->text.size && !preview->is_whole;
}

bool preview_record(struct preview *preview, char delimiter, size_t cells, size_t at,
                    struct previewed *previewed, struct error *error)
{
    struct dialect dialect = {delimiter, '.', cells};
    for (size_t wanted = 1;; wanted = previewed->record.cells) {
        TRY(buffer_reserve(&preview->scratch, wanted, 2 * sizeof(uint32_t), error));
        size_t capacity = preview->scratch.capacity / (2 * sizeof(uint32_t));
        previewed->text = preview->text.data + at;
        previewed->cells =
            (struct cells){preview->scratch.data, (uint32_t *)preview->scratch.data + capacity};
        previewed->record = record_split(&dialect, text_from(preview, at), 0, previewed->cells, capacity);
        previewed->record.end += at;
        if (may_go_on(preview, previewed->record.end))
            TRY(preview_grow(preview, preview->text.size + 1, error));
        else if (previewed->record.cells <= capacity)
            return true;
    }
}

bool preview_rows(struct preview *preview, const struct layout *layout, size_t at, size_t size,
                  struct rows *rows, struct error *error)
{
    for (size_t wanted = at + size + KIB;; wanted = preview->text.size + 1) {
        TRY(preview_grow(preview, wanted, error));
        struct stretch stretch = {text_from(preview, at), 0, smaller(size, preview->text.size - at)};
        TRY(rows_split(layout, &stretch, &preview->scratch, rows, error));
        if (!may_go_on(preview, at + rows->end))
            return true;
    }
}

struct reading preview_read(const struct preview *preview, struct span cell)
{
    char point = preview->options->decimal;
    struct reading reading = cell_read(cell, point ? point : '.', preview->missing);
    bool has_comma = reading.meaning == MEANS_OTHER_POINT || reading.meaning == MEANS_POINT_OR_THOUSANDS;
    return has_comma && !point ? cell_read(cell, ',', preview->missing) : reading;
}
