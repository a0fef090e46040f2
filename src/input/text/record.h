// The grammar of a text table, a record at a time. A record is a line, or more if quotes hold line breaks.
#pragma once

#include "cpu/text.h"

#define LONGEST_RECORD (256 * MIB)

enum record_kind {
    RECORD_BLANK,
    RECORD_COMMENT,
    RECORD_BARE, // nothing but delimiters
    RECORD_ROW,
    RECORD_OPEN_QUOTE, // this and those below are faults
    RECORD_STRAY_QUOTE,
    RECORD_TOO_LONG,
};

struct record {
    enum record_kind kind;
    size_t cells;
    size_t end; // past its line break. If this is the text's size, more text might make it longer.
};

static inline bool record_is_faulty(const struct record *record)
{
    return record->kind >= RECORD_OPEN_QUOTE;
}

// Reads the record at `at`, and stores up to `capacity` of its cells.
struct record record_split(const struct dialect *dialect, struct span text, size_t at, struct cells cells,
                           size_t capacity);

// Always false.
bool record_fail(const struct record *record, uint64_t line, struct error *error);

// Past the next line break, or the text's size.
size_t next_line(struct span text, size_t at);
uint64_t count_line_breaks(const char *text, size_t size);

// What a spreadsheet shows in place of a number, such as #DIV/0!.
bool starts_with_error_value(struct span text);

// Dashes under a header, or at the foot of a ruled table.
bool line_is_rule(struct span line, char delimiter);
