#include "input/text/record.h"

// In blocks, so that a file with only one kind of line break is not searched to its end for the other.
static size_t find_line_break(struct span text, size_t at)
{
    for (; at < text.size; at += KIB) {
        size_t size = smaller(KIB, text.size - at);
        const char *feed = memchr(text.data + at, '\n', size);
        const char *back = memchr(text.data + at, '\r', feed ? (size_t)(feed - text.data) - at : size);
        if (back || feed)
            return (size_t)((back ? back : feed) - text.data);
    }
    return text.size;
}

size_t next_line(struct span text, size_t at)
{
    at = find_line_break(text, at);
    bool is_pair = at + 1 < text.size && text.data[at] == '\r' && text.data[at + 1] == '\n';
    return smaller(at + 1 + is_pair, text.size);
}

uint64_t count_line_breaks(const char *text, size_t size)
{
    return split_kernels()->count_line_breaks(text, size);
}

bool line_is_rule(struct span line, char delimiter)
{
    // Short dashes between commas are more likely missing cells.
    size_t needed = delimiter == BLANKS || delimiter == '|' ? 2 : 3;
    size_t longest = 0;
    for (size_t at = 0, run = 0; at < line.size; at++) {
        char c = line.data[at];
        run = c == '-' || c == '=' ? run + 1 : 0;
        TRY(run || c == delimiter || c == '+' || c == '|' || c == ':' || is_blank(c) || is_line_break(c));
        longest = larger(longest, run);
    }
    return longest >= needed;
}

struct scanner {
    struct span text;
    size_t at, line_end;
    char delimiter;
};

static void skip_blanks(struct scanner *scanner)
{
    const char *text = scanner->text.data;
    while (scanner->at < scanner->line_end && is_blank(text[scanner->at]) &&
           (scanner->delimiter == BLANKS || text[scanner->at] != scanner->delimiter))
        scanner->at++;
}

static bool at_cell_end(const struct scanner *scanner)
{
    if (scanner->at == scanner->line_end)
        return true;
    char c = scanner->text.data[scanner->at];
    return scanner->delimiter == BLANKS ? is_blank(c) : c == scanner->delimiter;
}

bool starts_with_error_value(struct span text)
{
    static const char *const errors[] = {"#n/a",  "#div/0!", "#value!", "#ref!", "#name?",
                                         "#num!", "#null!",  "#spill!", "#calc!"};
    TRY(text.size && *text.data == '#');
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (spells_word(text.data, smaller(text.size, strlen(errors[i])), errors[i]))
            return true;
    return false;
}

// A spreadsheet's error values are cells, and must not vanish as comments.
static bool at_comment(const struct scanner *scanner)
{
    const char *rest = scanner->text.data + scanner->at;
    size_t size = scanner->line_end - scanner->at;
    TRY(size && *rest == '#' && !starts_with_error_value((struct span){rest, size}));
    // So is a row of hashes with a delimiter after it: a number too wide for its column.
    size_t hashes = 1;
    while (hashes < size && rest[hashes] == '#')
        hashes++;
    return hashes < 3 || hashes == size || rest[hashes] != scanner->delimiter || scanner->delimiter == BLANKS;
}

static enum record_kind skip_quotes(struct scanner *scanner)
{
    struct span text = scanner->text;
    do {
        const char *closing = memchr(text.data + scanner->at + 1, '"', text.size - scanner->at - 1);
        if (!closing)
            return RECORD_OPEN_QUOTE;
        scanner->at = (size_t)(closing - text.data) + 1;
    } while (scanner->at < text.size && text.data[scanner->at] == '"');
    if (scanner->at <= scanner->line_end)
        return RECORD_ROW;
    // Two stray quotes would otherwise swallow the rows between them.
    scanner->line_end = find_line_break(text, scanner->at);
    if (scanner->delimiter != BLANKS)
        skip_blanks(scanner);
    return at_cell_end(scanner) ? RECORD_ROW : RECORD_STRAY_QUOTE;
}

static bool is_number(struct span text)
{
    struct decimal decimal;
    text = trim_blanks(text);
    return decimal_scan(text.data, text.size, memchr(text.data, ',', text.size) ? ',' : '.', &decimal);
}

// Stops at the cell's end, or at a comment after a number; true for a comment.
static bool skip_to_cell_end(struct scanner *scanner, size_t start)
{
    const char *text = scanner->text.data;
    for (bool is_first = true; !at_cell_end(scanner); scanner->at++) {
        if (text[scanner->at] != '#' || scanner->at == start || !is_first)
            continue;
        if (is_blank(text[scanner->at - 1]) && is_number((struct span){text + start, scanner->at - start}))
            return true;
        is_first = false;
    }
    return false;
}

// Between blanks, `#ff0000` may be a cell, unless the row is full.
static bool at_closing_comment(const struct scanner *scanner, bool is_full)
{
    size_t next = scanner->at + 1;
    return at_comment(scanner) &&
           (is_full || next == scanner->line_end || is_blank(scanner->text.data[next]));
}

static struct record split_cells(struct scanner *scanner, size_t full_count, struct cells cells,
                                 size_t capacity)
{
    struct record record = {.kind = RECORD_BARE};
    for (;; scanner->at++) {
        size_t start = scanner->at;
        skip_blanks(scanner);
        if (scanner->delimiter == BLANKS) {
            start = scanner->at;
            if (start == scanner->line_end ||
                at_closing_comment(scanner, full_count && record.cells >= full_count))
                return record;
        }
        if (!at_cell_end(scanner))
            record.kind = scanner->text.data[scanner->at] == '"' ? skip_quotes(scanner) : RECORD_ROW;
        if (record_is_faulty(&record))
            return record;
        bool has_comment = skip_to_cell_end(scanner, start);
        if (record.cells < capacity) {
            cells.starts[record.cells] = (uint32_t)start;
            cells.ends[record.cells] = (uint32_t)scanner->at;
        }
        record.cells++;
        if (has_comment || scanner->at == scanner->line_end)
            return record;
    }
}

struct record record_split(const struct dialect *dialect, struct span text, size_t at, struct cells cells,
                           size_t capacity)
{
    struct span allowed = {text.data, smaller(text.size, at + LONGEST_RECORD + 1)};
    struct scanner scanner = {allowed, at, find_line_break(allowed, at), dialect->delimiter};
    if (dialect->cells == 1)
        scanner.delimiter = '\n';
    skip_blanks(&scanner);

    struct record record = {.kind = RECORD_BLANK};
    if (at_comment(&scanner)) {
        record.kind = RECORD_COMMENT;
    } else if (scanner.at < scanner.line_end && scanner.line_end - at <= LONGEST_RECORD) {
        scanner.at = at;
        record = split_cells(&scanner, dialect->cells, cells, capacity);
    }
    if (scanner.line_end - at > LONGEST_RECORD)
        record.kind = RECORD_TOO_LONG;
    bool has_no_end = record.kind == RECORD_OPEN_QUOTE || record.kind == RECORD_TOO_LONG;
    record.end = has_no_end ? allowed.size : next_line(text, scanner.line_end);
    return record;
}

bool record_fail(const struct record *record, uint64_t line, struct error *error)
{
    if (record->kind == RECORD_TOO_LONG)
        return fail_at(error, line, "a record is longer than %zu MiB; check the file's line breaks",
                       LONGEST_RECORD / MIB);
    return fail_at(error, line, "a quote opens a cell and %s; close it, or write it as \"\" inside quotes",
                   record->kind == RECORD_OPEN_QUOTE ? "is not closed"
                                                     : "the next, on a later line, does not end it");
}
