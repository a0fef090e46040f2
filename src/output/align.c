#include "output/align.h"

#include <uniwidth.h>

#include "base/integers.h"

#define GAP 2

struct cell {
    struct span text;
    size_t column, width;
    bool ends_row;
};

// Moves on from the cell before, or from all zeros. `rows` ends with a line break.
static bool next_cell(struct span *rows, struct cell *cell)
{
    TRY(rows->size);
    size_t size = 0;
    while (rows->data[size] != '\t' && rows->data[size] != '\n')
        size++;
    bool starts_row = cell->ends_row || !cell->text.data;
    *cell = (struct cell){
        .text = {rows->data, size},
        .column = starts_row ? 0 : smaller(cell->column + 1, ALIGNED_COLUMNS - 1),
        .width = (size_t)u8_width((const uint8_t *)rows->data, size, "UTF-8"),
        .ends_row = rows->data[size] == '\n',
    };
    *rows = (struct span){rows->data + size + 1, rows->size - size - 1};
    return true;
}

static bool looks_like_number(struct span text)
{
    // The separator after the cell stops strspn().
    return text.size && strchr("-0123456789", *text.data) &&
           strspn(text.data, "+-.,0123456789e") == text.size;
}

static void measure(struct aligner *aligner, struct span rows)
{
    for (struct cell cell = {}; next_cell(&rows, &cell);) {
        aligner->widths[cell.column] = larger(aligner->widths[cell.column], cell.width);
        aligner->holds_numbers[cell.column] |= looks_like_number(cell.text);
    }
}

static void print_padded(const struct aligner *aligner, struct span rows, FILE *out)
{
    for (struct cell cell = {}; next_cell(&rows, &cell);) {
        int padding = (int)(aligner->widths[cell.column] - cell.width);
        int before = aligner->holds_numbers[cell.column] ? padding : 0;
        fprintf(out, "%*s%.*s%*s%s", before, "", (int)cell.text.size, cell.text.data,
                cell.ends_row ? 0 : padding - before + GAP, "", cell.ends_row ? "\n" : "");
    }
}

size_t aligner_hold(struct aligner *aligner, struct span text)
{
    size_t taken = smaller(text.size, sizeof aligner->held - aligner->held_size);
    memcpy(aligner->held + aligner->held_size, text.data, taken);
    aligner->held_size += taken;
    return taken;
}

void aligner_release(struct aligner *aligner, FILE *out)
{
    const char *last_break = memrchr(aligner->held, '\n', aligner->held_size);
    struct span rows = {aligner->held, last_break ? (size_t)(last_break + 1 - aligner->held) : 0};
    measure(aligner, rows);
    print_padded(aligner, rows, out);
    if (!rows.size && aligner->held_size == sizeof aligner->held) // a row too long to align
        fwrite(aligner->held, 1, rows.size = aligner->held_size, out);
    aligner->held_size -= rows.size;
    memmove(aligner->held, aligner->held + rows.size, aligner->held_size);
}

void aligner_restart(struct aligner *aligner)
{
    memset(aligner->widths, 0, sizeof aligner->widths);
    memset(aligner->holds_numbers, 0, sizeof aligner->holds_numbers);
}
