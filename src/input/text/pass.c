// Decodes one chunk on the CPU.
#include <inttypes.h>

#include "input/text/state.h"

struct passage table_enter(struct table *table, const struct chunk *chunk)
{
    struct piece piece = framer_piece(&table->framer, chunk);
    return (struct passage){piece, {.chunk = chunk->index, .limit = piece.offset + piece.stretch.limit}};
}

void table_post(struct table *table, struct passage *passage, size_t end, size_t rows, uint64_t lines)
{
    passage->leg.start = passage->piece.offset + passage->piece.stretch.start;
    passage->leg.end = passage->piece.offset + end;
    passage->leg.rows = rows;
    passage->leg.lines = lines;
    relay_post(&table->relay, &passage->leg);
}

void table_note_kinds(struct table *table, const uint8_t *kinds)
{
    for (size_t i = 0; i < table->converter.array->selection.count; i++)
        if (kinds[i] & CELL_FLOAT && !table->is_float[i])
            table->is_float[i] = true;
}

static uint64_t line_at(const struct passage *passage, size_t at)
{
    const struct stretch *stretch = &passage->piece.stretch;
    return passage->leg.before.line +
           count_line_breaks(stretch->text.data + stretch->start, at - stretch->start);
}

// The first cell that is not empty, if it names a total.
static struct span find_total_label(const char *text, struct cells row, size_t width)
{
    static const char *const labels[] = {"total", "totals", "subtotal", "grand total", "sum"};
    struct span label = {};
    for (size_t column = 0; column < width && !label.size; column++)
        label = cell_content(cell_at(text, row, column));
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        size_t size = smaller(strlen(labels[i]), label.size);
        bool is_whole_word = size == label.size || label.data[size] == ':' || label.data[size] == ' ';
        if (is_whole_word && spells_word(label.data, size, labels[i]))
            return label;
    }
    return (struct span){};
}

struct attempt {
    struct rows rows;
    struct conversion conversion;
    bool is_converted; // if not, the error says why
};

// A total would count every number twice, except in a comparison.
static bool check_last_row(const struct table *table, const struct passage *passage,
                           const struct attempt *attempt, struct error *error)
{
    const struct rows *rows = &attempt->rows;
    const struct leg *leg = &passage->leg;
    if (leg->end < passage->piece.data_end || !rows->count || leg->before.row + rows->count == 1 ||
        rows->has_fault || table->converter.array->tiling.wants_spellings)
        return true;
    if (attempt->conversion.has_fault && attempt->conversion.fault_row + 1 < rows->count)
        return true;
    struct cells row = cells_from(rows->cells, (rows->count - 1) * table->layout.dialect.cells);
    struct span label = find_total_label(passage->piece.stretch.text.data, row, table->layout.width);
    return !label.data ||
           fail_at(
               error, line_at(passage, *row.starts),
               "the last row is labelled '%.*s', and may sum up the others; put # before it if so, or else "
               "rename it",
               (int)label.size, label.data);
}

// Now that the chunk's place is known: reports its first fault. A row past the declared ones is one.
static bool conclude(struct table *table, const struct passage *passage, struct attempt *attempt,
                     struct error *error)
{
    const struct rows *rows = &attempt->rows;
    struct conversion *conversion = &attempt->conversion;
    uint64_t first_row = passage->leg.before.row;
    uint64_t room = table->declared_rows - smaller(first_row, table->declared_rows);
    TRY(attempt->is_converted || conversion->has_fault);
    TRY(table->converter.has_declared_types || check_last_row(table, passage, attempt, error));
    if (conversion->has_fault && conversion->fault_row < room) {
        error->line = line_at(passage, conversion->fault_at);
        return false;
    }
    if (rows->count + rows->has_fault > room) {
        size_t at =
            room < rows->count ? rows->cells.starts[room * table->layout.dialect.cells] : rows->fault_at;
        return fail_at(error, line_at(passage, at),
                       "more than the %" PRIu64 " rows that the header declares; mend the header",
                       table->declared_rows);
    }
    if (rows->has_fault)
        return rows_fail(&table->layout, rows, line_at(passage, rows->fault_at), error);
    conversion->tile.region.first_line = first_row;

    if (conversion->kinds)
        table_note_kinds(table, conversion->kinds);
    return true;
}

static bool split_and_post(struct table *table, struct passage *passage, struct buffer *scratch,
                           struct rows *rows, struct error *error)
{
    struct stretch *stretch = &passage->piece.stretch;
    if (passage->leg.verdict == VERDICT_WRONG) {
        stretch->start = passage->leg.before.offset - passage->piece.offset;
        table->framer.has_broken_cells = true;
    }
    if (table->relay.has_stopped)
        stretch->start = stretch->limit;
    bool is_split = rows_split(&table->layout, stretch, scratch, rows, error);
    passage->leg.is_lost = !is_split;
    passage->leg.stops = rows->has_fault;
    uint64_t lines = rows->has_fault
                         ? 0
                         : count_line_breaks(stretch->text.data + stretch->start, rows->end - stretch->start);
    table_post(table, passage, rows->end, rows->count, lines);
    return is_split;
}

bool table_pass(struct table *table, struct passage *passage, struct workspace *workspace, struct tile *tile,
                struct error *error)
{
    struct attempt attempt;
    bool is_split;
    do {
        attempt = (struct attempt){.is_converted = true};
        is_split = split_and_post(table, passage, &workspace->scratch, &attempt.rows, error);
        if (tile && passage->leg.verdict <= VERDICT_RIGHT && attempt.rows.count)
            attempt.is_converted = convert_rows(&table->converter, passage->piece.stretch.text.data,
                                                &attempt.rows, workspace, &attempt.conversion, error);
    } while (relay_wait(&table->relay, &passage->leg) == VERDICT_WRONG);
    TRY(is_split);
    bool has_rows = passage->leg.verdict == VERDICT_RIGHT;
    TRY(!has_rows || conclude(table, passage, &attempt, error));
    if (tile)
        *tile = has_rows ? attempt.conversion.tile : (struct tile){.dtype = DTYPE_F64};
    return true;
}
