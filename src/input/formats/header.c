#include "input/formats/header.h"

#define MAX_LINE_BYTES MIB

bool header_next_line(struct header_lines *lines, struct span *line, struct error *error)
{
    lines->number++;
    for (size_t size = 256; size <= MAX_LINE_BYTES; size *= 16) {
        struct span ahead;
        TRY(source_peek(lines->source, size, &ahead, error));
        if (!ahead.size)
            return fail_at(error, lines->number,
                           "truncated: the header does not end; copy or write it again");
        bool is_last = ahead.size < size;
        if (is_last || memchr(ahead.data, '\n', ahead.size)) {
            uint64_t skipped;
            *line = scan_line(&ahead);
            return source_skip(lines->source, line->size, &skipped, error);
        }
    }
    return fail_at(error, lines->number, "a header line is over 1 MiB long; check the file's format");
}
