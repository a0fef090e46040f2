// How a text table is spelled, and what a cell of it holds.
#pragma once

#include "base/memory.h"
#include "common/decimal.h"

#define BLANKS ' ' // the delimiter that stands for runs of spaces and tabs

struct dialect {
    char delimiter, point;
    size_t cells; // in a row; 0 while unknown. With 1, the delimiter is BLANKS and a line is never split.
};

// Bits, so that many cells' kinds can be merged.
enum cell_kind {
    CELL_INTEGER = 0,
    CELL_FLOAT = 1,
    CELL_MISSING = 2,
    CELL_WIDE = 4, // an integer with a residue
    CELL_HARD = 8, // for the host: text, an integer past 64 bits, or a number too near halfway
};

PORTABLE bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

PORTABLE bool is_line_break(char c)
{
    return c == '\n' || c == '\r';
}

PORTABLE struct span trim_blanks(struct span text)
{
    for (; text.size && is_blank(*text.data); text.size--)
        text.data++;
    while (text.size && is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

PORTABLE bool is_quoted(struct span trimmed)
{
    return trimmed.size >= 2 && *trimmed.data == '"' && trimmed.data[trimmed.size - 1] == '"';
}

// Without its quotes and blanks. Quotes inside it stay doubled.
PORTABLE struct span cell_content(struct span cell)
{
    cell = trim_blanks(cell);
    if (!is_quoted(cell))
        return cell;
    cell.data++;
    cell.size -= 2;
    return trim_blanks(cell);
}

PORTABLE bool spells_missing(struct span content)
{
    const char *text = content.data;
    size_t size = content.size;
    if (size <= 1)
        return !size || *text == '-' || *text == '.' || *text == '?';
    return size <= 4 && (spells_word(text, size, "na") || spells_word(text, size, "n/a") ||
                         spells_word(text, size, "#n/a") || spells_word(text, size, "null") ||
                         spells_word(text, size, "none"));
}

PORTABLE enum cell_kind cell_kind_of(enum decimal_kind kind, struct number number)
{
    if (kind == DECIMAL_INTEGER)
        return number.residue ? CELL_WIDE : CELL_INTEGER;
    if (kind == DECIMAL_FLOAT)
        return isnan(number.value) ? CELL_MISSING : CELL_FLOAT;
    return CELL_HARD;
}

// The number is NaN unless the cell holds one.
PORTABLE enum cell_kind cell_parse(struct span content, char point, const struct power_of_ten *powers,
                                   struct number *number)
{
    *number = number_from_double(NAN);
    enum decimal_kind kind = decimal_parse(content.data, content.size, point, powers, number);
    return kind == DECIMAL_NONE && spells_missing(content) ? CELL_MISSING : cell_kind_of(kind, *number);
}
