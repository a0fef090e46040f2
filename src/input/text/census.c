#include "input/text/census.h"

#include <stdlib.h>

#define STEP (32 * KIB)
#define RUN 1024

size_t tally_numbers(const struct tally *tally)
{
    size_t count = 0;
    for (enum meaning meaning = MEANS_INTEGER; meaning < MEANS_TEXT; meaning++)
        count += tally->cells[meaning];
    return count;
}

size_t tally_fractions(const struct tally *tally)
{
    return tally->cells[MEANS_FLOAT] + tally->cells[MEANS_OTHER_POINT] +
           tally->cells[MEANS_POINT_OR_THOUSANDS];
}

static void count_cells(const struct preview *preview, const struct dialect *dialect, const char *text,
                        const struct rows *rows, struct tally *columns)
{
    double values[RUN];
    int16_t residues[RUN];
    uint8_t kinds[RUN];
    size_t total = rows->count * dialect->cells;
    for (size_t first = 0, column = 0; first < total; first += RUN) {
        struct cells cells = cells_from(rows->cells, first);
        size_t count = smaller(RUN, total - first);
        cell_kernels()->parse(text, cells, count, dialect->point, values, residues, kinds);
        for (size_t i = 0; i < count; i++) {
            enum meaning meaning = kinds[i] == CELL_FLOAT ? MEANS_FLOAT : MEANS_INTEGER;
            if (kinds[i] > CELL_FLOAT || preview->missing->number_count)
                meaning = cell_read(cell_at(text, cells, i), dialect->point, preview->missing).meaning;
            columns[column].cells[meaning]++;
            if (meaning == MEANS_INTEGER)
                columns[column].years += is_year(values[i]);
            column = column + 1 < dialect->cells ? column + 1 : 0;
        }
    }
}

bool census_take(struct preview *preview, const struct dialect *dialect, size_t at, struct census *census,
                 struct error *error)
{
    free(census->columns);
    *census = (struct census){.columns = allocate(dialect->cells, sizeof *census->columns, error)};
    TRY(census->columns);
    struct layout layout = {*dialect, dialect->cells};
    for (size_t end = at + PREVIEW_BYTES; at < preview->text.size && (at < end || census->rows < 2);) {
        struct rows rows;
        TRY(preview_rows(preview, &layout, at, at < end ? smaller(STEP, end - at) : 1, &rows, error));
        const char *text = preview->text.data + at;
        count_cells(preview, dialect, text, &rows, census->columns);
        census->rows += rows.count;
        census->has_quotes |= memchr(text, '"', rows.end) != nullptr;
        at += rows.end;
        if (rows.has_fault && (at >= end || record_is_faulty(&rows.fault)))
            break;
    }
    return true;
}
