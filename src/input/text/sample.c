#include "input/text/sample.h"

#include <inttypes.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define FIRST_SIZE (64 * KIB)

bool sample_grow(struct sample *sample, size_t size, struct error *error)
{
    if (sample->is_whole || size <= sample->text.size)
        return true;
    size = source_mapped(sample->source) ? SIZE_MAX : larger(size, sample->text.size + sample->text.size / 2);
    TRY(source_peek(sample->source, size, &sample->text, error));
    sample->is_whole = sample->text.size < size;
    return true;
}

static bool consume(struct sample *sample, size_t size, struct error *error)
{
    uint64_t skipped;
    TRY(source_skip(sample->source, size, &skipped, error));
    sample->text.size = 0;
    sample->is_whole = false;
    return sample_grow(sample, FIRST_SIZE, error);
}

static bool skip_lines(struct sample *sample, uint64_t count, struct error *error)
{
    size_t at = 0;
    while (sample->first_line <= count) {
        size_t end = next_line(sample->text, at);
        if (end < sample->text.size || (sample->is_whole && at < end)) {
            sample->first_line++;
            at = end;
        } else if (sample->is_whole) {
            return fail(error, "has fewer than the %" PRIu64 " lines of --skip; give a smaller number",
                        count);
        } else {
            // The last byte may be half of a CRLF.
            TRY(consume(sample, larger(at, end - 2), error));
            at = 0;
        }
    }
    return consume(sample, at, error);
}

bool sample_open(struct sample *sample, struct error *error)
{
    size_t mark_size = strlen(BYTE_ORDER_MARK);
    sample->first_line = 1;
    TRY(sample_grow(sample, FIRST_SIZE, error));
    if (sample->text.size >= mark_size && !memcmp(sample->text.data, BYTE_ORDER_MARK, mark_size))
        TRY(consume(sample, mark_size, error));
    return !sample->options->has_skip || skip_lines(sample, sample->options->skip_lines, error);
}

void sample_close(struct sample *sample)
{
    buffer_free(&sample->scratch);
}

uint64_t sample_line(const struct sample *sample, size_t at)
{
    return sample->first_line + count_line_breaks(sample->text.data, at);
}

static struct span text_from(const struct sample *sample, size_t at)
{
    return (struct span){sample->text.data + at, sample->text.size - at};
}

static bool may_go_on(const struct sample *sample, size_t end)
{
    return end == sample->text.size && !sample->is_whole;
}

bool sample_record(struct sample *sample, char delimiter, size_t cells, size_t at, struct sampled *sampled,
                   struct error *error)
{
    struct dialect dialect = {delimiter, '.', cells};
    for (size_t wanted = 1;; wanted = sampled->record.cells) {
        TRY(buffer_reserve(&sample->scratch, wanted, 2 * sizeof(uint32_t), error));
        size_t capacity = sample->scratch.capacity / (2 * sizeof(uint32_t));
        sampled->text = sample->text.data + at;
        sampled->cells = (struct cells){sample->scratch.data, (uint32_t *)sample->scratch.data + capacity};
        sampled->record = record_split(&dialect, text_from(sample, at), 0, sampled->cells, capacity);
        sampled->record.end += at;
        if (may_go_on(sample, sampled->record.end))
            TRY(sample_grow(sample, sample->text.size + 1, error));
        else if (sampled->record.cells <= capacity)
            return true;
    }
}

bool sample_rows(struct sample *sample, const struct layout *layout, size_t at, size_t size,
                 struct rows *rows, struct error *error)
{
    for (size_t wanted = at + size + KIB;; wanted = sample->text.size + 1) {
        TRY(sample_grow(sample, wanted, error));
        struct stretch stretch = {text_from(sample, at), 0, smaller(size, sample->text.size - at)};
        TRY(rows_split(layout, &stretch, &sample->scratch, rows, error));
        if (!may_go_on(sample, at + rows->end))
            return true;
    }
}

struct reading sample_read(const struct sample *sample, struct span cell)
{
    char point = sample->options->decimal;
    struct reading reading = cell_read(cell, point ? point : '.', sample->missing);
    bool has_comma = reading.meaning == MEANS_OTHER_POINT || reading.meaning == MEANS_POINT_OR_THOUSANDS;
    return has_comma && !point ? cell_read(cell, ',', sample->missing) : reading;
}
