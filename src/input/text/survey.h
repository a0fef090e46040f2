// Finds the delimiter: tries each on the first records, and keeps the one under which most of them agree.
#pragma once

#include "input/text/preview.h"

// A record that is not blank, a comment or a rule.
struct line {
    size_t at, end;
    enum record_kind kind;
    size_t cells;
    size_t numbers, words; // the other cells are missing
    size_t filled;         // cells that are not empty
    size_t quoted_numbers;
    bool starts_with_word, starts_with_quote, ends_empty;
    bool is_underlined;
};

struct survey {
    char delimiter;
    struct line *lines;
    size_t count;
    size_t width; // of the records that hold most of the numbers
    size_t first; // of the lines that have that width and a number; failing that, that width

    size_t agreeing, numbers, number_bytes;
    size_t glued;    // cells that are numbers with blanks between them
    size_t dangling; // cells that are a number and another delimiter
    size_t end;
    bool is_whole;
    struct buffer memory;
};

// Fails if there are no records.
bool survey_best(struct preview *preview, struct survey *survey, struct error *error);
void survey_free(struct survey *survey);

static inline bool line_is_numbers(const struct line *line)
{
    return line->numbers && !line->words;
}

static inline bool line_is_words(const struct line *line)
{
    return line->words && !line->numbers;
}

// The first line that holds the table's numbers, though it may be a header. A line of nothing but numbers is
// never a title, whatever its width.
size_t survey_first_numbers(const struct survey *survey);

// The first rows overrule the majority, so that the row that is blamed is the one that departs from them.
size_t survey_table_width(const struct survey *survey, size_t first);

bool fail_on_no_rows(struct error *error);
