#include "input/text/profile.h"

#include <stdlib.h>

bool find_numeric_columns(struct search *search, size_t first, struct error *error)
{
    struct head *head = search->head;
    head->rows_at = search->lines[first].at;
    TRY(census_take(search->preview, &head->dialect, head->rows_at, &head->census, error));
    TRY(search->is_numeric = allocate(search->width, sizeof *search->is_numeric, error));
    bool has_numbers = false;
    for (size_t i = 0; i < search->width; i++) {
        search->is_numeric[i] =
            tally_numbers(&head->census.columns[i]) && !tally_is_text(&head->census.columns[i]);
        has_numbers |= search->is_numeric[i];
    }
    // With no numbers to go by, any word may be a name.
    if (!has_numbers)
        memset(search->is_numeric, true, search->width);

    // Names in --text wait for the header.
    struct schema nameless = {.shape = {2, {0, search->width}}};
    struct selection text = {};
    const char *listed = search->preview->options->text_columns;
    if (listed && has_numbers && selection_parse(listed, &nameless, &text, &(struct error){}))
        for (uint64_t i = 0; i < text.count; i++)
            search->is_numeric[text.positions[i]] = false;
    free(text.positions);
    return true;
}

static bool is_empty_column(const struct search *search, size_t column)
{
    const struct census *census = &search->head->census;
    return census->columns[column].cells[MEANS_EMPTY] == census->rows;
}

// R writes no name above its row names, and pandas prints blanks above its index.
static bool has_row_names(const struct search *search, const struct previewed *names)
{
    const struct line *row = &search->lines[search->survey->first];
    char delimiter = search->head->dialect.delimiter;
    // A program that quotes every cell would have quoted the names too.
    bool is_title = row->quoted_numbers == row->numbers && !is_quoted(trim_blanks(previewed_cell(names, 0)));
    if ((row->starts_with_quote && !is_title) || (delimiter == '\t' && !search->is_numeric[0]))
        return true;
    const char *text = search->preview->text.data + row->at;
    size_t index_size = 0;
    while (row->at + index_size < row->end && !is_blank(text[index_size]))
        index_size++;
    return delimiter == BLANKS && index_size && names->cells.starts[0] > index_size;
}

static void profile_number(const struct tally *below, struct reading reading, struct profile *profile)
{
    double value = reading.number.value;
    bool is_integer = reading.meaning == MEANS_INTEGER;
    if (!profile->numbers++)
        profile->first_number = profile->last_number = value;
    double last = profile->last_number;
    profile->rises |= value > last;
    profile->falls |= value < last;
    profile->fractions += reading.meaning == MEANS_FLOAT;
    profile->counts_up &= is_integer && (profile->numbers == 1 || value == last + 1);
    profile->are_years &=
        is_integer && is_year(value) && (profile->numbers == 1 || value > last) && below->years <= 1;
    profile->over_fractions |= tally_fractions(below) > 0;
    profile->last_number = value;
}

static void profile_unit(struct span text, struct profile *profile)
{
    if (!text.size)
        return;
    bool is_bracketed = *text.data == '(' || *text.data == '[';
    profile->units += is_bracketed || is_common_unit(text) || text.size <= 2 || *text.data & 0x80 ||
                      memchr(text.data, '/', text.size) || memchr(text.data, '^', text.size);

    profile->bracketed += is_bracketed;
}

static struct profile profile_cells(const struct search *search, const struct previewed *previewed)
{
    struct profile profile = {.counts_up = true, .are_years = true};
    size_t cells = previewed->record.cells;
    if (previewed->record.kind != RECORD_ROW && previewed->record.kind != RECORD_BARE)
        return profile;
    while (cells > search->width && !cell_content(previewed_cell(previewed, cells - 1)).size)
        cells--;
    bool lacks_delimiter = cells + 1 == search->width && is_empty_column(search, cells);
    profile.unnamed = cells + 1 == search->width && !lacks_delimiter && has_row_names(search, previewed);
    profile.fits = cells + profile.unnamed + lacks_delimiter == search->width;
    profile.leads_with_gap = !cell_content(previewed_cell(previewed, 0)).size;

    for (size_t i = 0; profile.fits && i < cells; i++) {
        size_t column = i + profile.unnamed;
        profile_unit(cell_content(previewed_cell(previewed, i)), &profile);
        if (!search->is_numeric[column])
            continue;
        struct reading reading = preview_read(search->preview, previewed_cell(previewed, i));
        profile.words += reading.meaning == MEANS_TEXT;
        profile.leads_with_number |= !profile.columns++ && is_meant_as_number(reading.meaning);
        if (is_meant_as_number(reading.meaning))
            profile_number(&search->head->census.columns[column], reading, &profile);
    }
    return profile;
}

bool profile_at(const struct search *search, size_t at, char delimiter, struct profile *profile,
                struct error *error)
{
    struct previewed previewed;
    TRY(preview_record(search->preview, delimiter, search->width == 1, at, &previewed, error));
    *profile = profile_cells(search, &previewed);
    return true;
}

bool profile_line(const struct search *search, size_t index, struct profile *profile, struct error *error)
{
    return profile_at(search, search->lines[index].at, search->head->dialect.delimiter, profile, error);
}

bool may_be_labels(const struct line *line, const struct profile *profile)
{
    return (profile->counts_up && profile->numbers >= 3 && profile->over_fractions) ||
           (profile->are_years && profile->numbers >= (line->words ? 2U : 3U));
}

bool shows_header(const struct search *search, size_t index, const struct profile *profile)
{
    const struct line *line = &search->lines[index];
    const struct census *census = &search->head->census;
    const struct tally *corner = census->columns;
    bool has_next = index + 1 < search->survey->count;
    // pandas numbers the columns from 0, and leaves the corner above its index empty.
    bool is_corner =
        profile->leads_with_gap && has_next &&
        corner->cells[MEANS_EMPTY] + corner->cells[MEANS_MISSING] == 1 &&
        ((profile->counts_up && profile->first_number == 0 && line->numbers + 1 == line->cells) ||
         may_be_labels(line, profile));
    bool is_quoted_apart = has_next && line->numbers && line->quoted_numbers == line->numbers &&
                           line[1].numbers && !line[1].quoted_numbers;
    return profile->fits && (profile->words || line->is_underlined || is_corner || is_quoted_apart);
}
