#include "input/text/rows.h"

size_t stretch_end(const struct stretch *stretch)
{
    struct span allowed = {stretch->text.data, smaller(stretch->text.size, stretch->start + LONGEST_RECORD)};
    size_t end = next_line(allowed, stretch->limit - 1);
    return end < stretch->start + LONGEST_RECORD ? end : 0;
}

static bool reserve_cells(const struct layout *layout, size_t bytes, struct buffer *memory,
                          struct cells *cells, struct error *error)
{
    // A cell takes a byte at least, but a row may lack its closing delimiter.
    size_t count = bytes + bytes / 2 + layout->dialect.cells + CELLS_SLACK;
    TRY(buffer_reserve(memory, count, 2 * sizeof(uint32_t), error));
    *cells = (struct cells){memory->data, (uint32_t *)memory->data + count};
    return true;
}

static void add_record(const struct layout *layout, struct span text, struct rows *rows)
{
    size_t wanted = layout->dialect.cells;
    struct cells cells = cells_from(rows->cells, rows->count * wanted);
    struct record record = record_split(&layout->dialect, text, rows->end, cells, wanted);
    bool lacks_delimiter = record.cells == layout->width && record.cells + 1 == wanted;
    if (record.kind == RECORD_BLANK || record.kind == RECORD_COMMENT) {
        // no row
    } else if (!record_is_faulty(&record) && (record.cells == wanted || lacks_delimiter)) {
        if (lacks_delimiter)
            cells.starts[record.cells] = cells.ends[record.cells] = cells.ends[record.cells - 1];
        rows->count++;
    } else {
        rows->has_fault = true;
        rows->fault_at = rows->end;
        rows->fault = record;
    }
    rows->end = record.end;
}

static void check_closing_cells(const struct layout *layout, const char *text, struct rows *rows)
{
    size_t stride = layout->dialect.cells;
    for (size_t row = 0; row < rows->count && layout->width < stride; row++) {
        for (size_t column = layout->width; column < stride; column++) {
            if (!cell_content(cell_at(text, rows->cells, row * stride + column)).size)
                continue;
            rows->count = row;
            rows->has_fault = true;
            rows->fault_at = rows->cells.starts[row * stride];
            rows->fault = (struct record){.kind = RECORD_ROW, .cells = stride};
            return;
        }
    }
}

bool rows_split(const struct layout *layout, const struct stretch *stretch, struct buffer *memory,
                struct rows *rows, struct error *error)
{
    *rows = (struct rows){.end = stretch->start};
    if (stretch->start >= stretch->limit)
        return true;
    size_t lines_end = stretch_end(stretch);
    TRY(reserve_cells(layout, larger(lines_end, stretch->limit) - stretch->start, memory, &rows->cells,
                      error));
    while (rows->end < stretch->limit && !rows->has_fault) {
        if (lines_end)
            rows->count +=
                split_kernels()->split(stretch->text.data, &rows->end, lines_end, &layout->dialect,
                                       cells_from(rows->cells, rows->count * layout->dialect.cells));
        // On to the next row, or the kernel would scan a run of blank lines once for each.
        size_t count = rows->count;
        while (rows->count == count && !rows->has_fault && rows->end < larger(lines_end, stretch->limit))
            add_record(layout, stretch->text, rows);
    }
    check_closing_cells(layout, stretch->text.data, rows);
    return true;
}

bool fail_on_width(size_t cells, size_t width, uint64_t line, const char *advice, struct error *error)
{
    return fail_at(error, line, "the row has %zu cell%s, but the table has %zu column%s; %s", cells,
                   cells == 1 ? "" : "s", width, width == 1 ? "" : "s", advice);
}

bool rows_fail(const struct layout *layout, const struct rows *rows, uint64_t line, struct error *error)
{
    if (record_is_faulty(&rows->fault))
        return record_fail(&rows->fault, line, error);
    const char *advice = "mend the row, or put # before it";
    if (rows->fault.cells == layout->dialect.cells)
        advice = "name every column in a header, or mend the row";
    else if (layout->dialect.delimiter == BLANKS)
        advice = "quote text that holds blanks, write NA for an empty cell, or put # before the row";
    else if (layout->dialect.delimiter == ',' && layout->width == 2 && rows->fault.cells == 1)
        advice = "mend the row, put # before it, or give --decimal , if the commas are decimal marks";
    return fail_on_width(rows->fault.cells, layout->width, line, advice, error);
}
