// Holds the SIMD kernels to the plain grammar and the plain parser, on text made of what confuses them.
#include <stdio.h>

#include "../support/support.h"
#include "input/text/rows.h"

enum { TEXT_SIZE = 4096 };

static size_t append_any(char *text, size_t size, const char *const *pieces, size_t count, uint64_t *seed)
{
    return (size_t)(stpcpy(text + size, pieces[random_below(seed, count)]) - text);
}

static size_t make_rows(char *text, const struct dialect *dialect, uint64_t *seed)
{
    static const char *const cells[] = {
        "1", "22", "-3.25", "abcdefghijklmnopqrstuvwxyz", "\"a,b\"", "\"\"\"\n\r\n \"", "\"\""};
    static const char *const breaks[] = {"\n", "\n", "\r\n", "\r", "\n\n"};
    static const char *const noise[] = {"\"", "#", " #", " ", "\t", ",", "\n", "\n#\"\n", "#N/A", "\n  \n"};
    size_t size = 0;
    uint64_t rarity = 1 + random_below(seed, 400);
    size_t kinds = 1 + random_below(seed, COUNT_OF(cells));
    for (size_t cell = 1, wanted = 1 + random_below(seed, TEXT_SIZE - 64); size < wanted; cell++) {
        if (!random_below(seed, rarity))
            size = append_any(text, size, noise, COUNT_OF(noise), seed);
        if (dialect->delimiter == BLANKS || random_below(seed, 4))
            size = append_any(text, size, cells, kinds, seed);
        if (cell % dialect->cells)
            text[size++] = dialect->delimiter;
        else
            size = append_any(text, size, breaks, COUNT_OF(breaks), seed);
    }
    return size;
}

// In a table of one column, the grammar leaves the blanks around a cell, and the kernel may not.
static bool is_same_cell(struct span kernel, struct span grammar, size_t width)
{
    const char *end = kernel.data + kernel.size;
    const char *grammar_end = grammar.data + grammar.size;
    if (width > 1 || (!memchr(grammar.data, ' ', grammar.size) && !memchr(grammar.data, '\t', grammar.size)))
        return kernel.data == grammar.data && end == grammar_end;
    return kernel.data >= grammar.data && end <= grammar_end;
}

static bool splits_as_the_grammar(const struct layout *layout, const struct stretch *stretch,
                                  const struct rows *rows)
{
    uint32_t starts[TEXT_SIZE];
    uint32_t ends[TEXT_SIZE];
    struct cells cells = {starts, ends};
    const char *text = stretch->text.data;
    size_t row = 0;
    size_t at = 0;
    while (at < stretch->limit) {
        struct record record = record_split(&layout->dialect, stretch->text, at, cells, TEXT_SIZE);
        at = record.end;
        if (record.kind == RECORD_BLANK || record.kind == RECORD_COMMENT)
            continue;
        if (record_is_faulty(&record) || record.cells != layout->width)
            return rows->has_fault && rows->count == row && rows->end == at;
        TRY(row < rows->count);
        for (size_t i = 0; i < layout->width; i++)
            TRY(is_same_cell(cell_at(text, rows->cells, row * layout->width + i), cell_at(text, cells, i),
                             layout->width));
        row++;
    }
    return !rows->has_fault && rows->count == row && rows->end == at;
}

Test(text_kernels, split_as_the_grammar_does)
{
    uint64_t seed = 1;
    char text[TEXT_SIZE];
    struct buffer memory = {};
    struct error error;
    for (int trial = 0; trial < 20000; trial++) {
        isa_cap((enum isa)(trial % 3));
        size_t width = 1 + random_below(&seed, trial % 5 ? 5 : 150);
        struct layout layout = {{width == 1 ? BLANKS : ",\t "[random_below(&seed, 3)], '.', width}, width};
        size_t size = make_rows(text, &layout.dialect, &seed);

        // At the end of the array, where a sanitizer sees a read past it.
        const char *moved = memmove(text + TEXT_SIZE - size, text, size);
        struct stretch stretch = {{moved, size}, 0, trial % 2 ? size : random_below(&seed, size + 1)};
        struct rows rows;
        if (!rows_split(&layout, &stretch, &memory, &rows, &error) ||
            !splits_as_the_grammar(&layout, &stretch, &rows))
            cr_assert_fail("trial %d: %.*s", trial, (int)size, moved);
    }
    buffer_free(&memory);
}

static size_t append_cell(char *text, size_t size, char point, uint64_t *seed)
{
    static const char *const fronts[] = {"", "", "", "", "-", "-", "+", " ", "  -", "\"", "0000"};
    static const char *const backs[] = {"",     "",      "",      "",       "",  "",  "e5",
                                        "E-07", "D+300", "e-320", "e+0001", "e", " ", "\""};
    size_t start = size;
    size = append_any(text, size, fronts, COUNT_OF(fronts), seed);
    size_t digits = random_below(seed, random_below(seed, 2) ? 8 : 36);
    size_t before_point = random_below(seed, 2 * digits + 2);
    for (size_t i = 0; i <= digits; i++) {
        if (i == before_point)
            text[size++] = point;
        if (i < digits)
            text[size++] = (char)('0' + random_below(seed, 10));
    }
    size = append_any(text, size, backs, COUNT_OF(backs), seed);
    if (size > start && !random_below(seed, 8))
        text[start + random_below(seed, size - start)] = "-+., e/:\xb0"[random_below(seed, 10)];
    return size;
}

Test(text_kernels, convert_as_the_plain_parser_does)
{
    enum { CELLS = 77 };
    uint64_t seed = 2;
    for (int trial = 0; trial < 30000; trial++) {
        isa_cap((enum isa)(trial % 3));
        char text[TEXT_SIZE];
        uint32_t starts[CELLS];
        uint32_t ends[CELLS];
        char point = trial % 2 ? '.' : ',';
        for (size_t i = 0, size = 0; i < CELLS; i++) {
            starts[i] = (uint32_t)size;
            ends[i] = (uint32_t)(size = append_cell(text, size, point, &seed));
        }
        double values[CELLS];
        int16_t residues[CELLS];
        uint8_t kinds[CELLS];
        struct cells cells = {starts, ends};
        cell_kernels()->parse(text, cells, CELLS, point, values, residues, kinds);
        for (size_t i = 0; i < CELLS; i++) {
            struct span cell = cell_at(text, cells, i);
            struct number number;
            enum cell_kind kind = cell_parse(cell_content(cell), point, powers_of_ten, &number);
            if (kind != kinds[i] || double_bits(number.value) != double_bits(values[i]) ||
                (kind == CELL_WIDE && number.residue != residues[i]))
                cr_assert_fail("'%.*s' gave %a, kind %d", (int)cell.size, cell.data, values[i], kinds[i]);
        }
    }
}
