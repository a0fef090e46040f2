#include "input/text/header.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct search {
    struct preview *preview;
    const struct survey *survey;
    const struct line *lines;
    struct head *head;
    size_t width;
    bool *is_numeric; // for each column
};

// What a line's cells are, where they stand above numeric columns.
struct profile {
    size_t columns, words, numbers, fractions;
    size_t unnamed;
    bool fits; // the table's width
    bool leads_with_number, leads_with_gap;
    bool counts_up,
        are_years; // the numbers are consecutive integers; they are years, and none are below them
    bool over_fractions;
    double first_number;
};

static bool is_delimited(const struct search *search)
{
    return search->head->dialect.delimiter != BLANKS;
}

static bool is_empty_column(const struct search *search, size_t column)
{
    const struct census *census = &search->head->census;
    return census->columns[column].cells[MEANS_EMPTY] == census->rows;
}

bool head_split_names(struct preview *preview, const struct head *head, struct previewed *names,
                      struct error *error)
{
    return preview_record(preview, head->names_delimiter, head->dialect.cells == 1, head->names_at, names,
                          error);
}

// R writes no name above its row names, and pandas prints blanks above its index.
static bool has_row_names(const struct search *search, const struct previewed *names)
{
    const struct line *row = &search->lines[search->survey->first];
    char delimiter = search->head->dialect.delimiter;
    if (row->starts_with_quote || (delimiter == '\t' && !search->is_numeric[0]))
        return true;
    const char *text = search->preview->text.data + row->at;
    size_t index_size = 0;
    while (row->at + index_size < row->end && !is_blank(text[index_size]))
        index_size++;
    return delimiter == BLANKS && index_size && names->cells.starts[0] > index_size;
}

static void profile_number(const struct tally *below, struct reading reading, double *last,
                           struct profile *profile)
{
    double value = reading.number.value;
    bool is_integer = reading.meaning == MEANS_INTEGER;
    if (!profile->numbers++)
        profile->first_number = value;
    profile->fractions += reading.meaning == MEANS_FLOAT;
    profile->counts_up &= is_integer && (profile->numbers == 1 || value == *last + 1);
    profile->are_years &= is_integer && is_year(value) && value > *last && below->years <= 1;
    profile->over_fractions |= tally_fractions(below) > 0;
    *last = value;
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
    double last = 0;
    for (size_t i = 0; profile.fits && i < cells; i++) {
        size_t column = i + profile.unnamed;
        if (!search->is_numeric[column])
            continue;
        struct reading reading = preview_read(search->preview, previewed_cell(previewed, i));
        profile.words += reading.meaning == MEANS_TEXT;
        profile.leads_with_number |= !profile.columns++ && is_meant_as_number(reading.meaning);
        if (is_meant_as_number(reading.meaning))
            profile_number(&search->head->census.columns[column], reading, &last, &profile);
    }
    return profile;
}

static bool profile_at(const struct search *search, size_t at, char delimiter, struct profile *profile,
                       struct error *error)
{
    struct previewed previewed;
    TRY(preview_record(search->preview, delimiter, search->width == 1, at, &previewed, error));
    *profile = profile_cells(search, &previewed);
    return true;
}

static bool profile_line(const struct search *search, size_t index, struct profile *profile,
                         struct error *error)
{
    return profile_at(search, search->lines[index].at, search->head->dialect.delimiter, profile, error);
}

static bool is_all_names(const struct line *line, size_t width)
{
    return line_is_words(line) && line->cells == width && 2 * line->filled > width;
}

// Lines such as `Rate,1000` or `Run 2 of 3` have numbers but are titles, if a header follows them.
static size_t skip_numbered_titles(const struct survey *survey, size_t first)
{
    const struct line *lines = survey->lines;
    for (size_t i = 0; i < first; i++)
        if (is_all_names(&lines[i], survey->width) && survey->width > 1)
            return first;
    for (size_t i = first; i + 1 < survey->count && survey->width > 1; i++) {
        const struct line *next = &lines[i + 1];
        bool is_header =
            is_all_names(&lines[i], survey->width) && next->cells == survey->width && next->numbers;
        if (is_header)
            return lines[first].cells == survey->width && lines[first].filled == survey->width &&
                           lines[first].words <= next->words
                       ? first
                       : i + 1;
        if (lines[i].numbers && !lines[i].starts_with_word && lines[i].filled > 1)
            break;
    }
    return first;
}

// The first line that holds the table's numbers, though it may be a header. A line of nothing but numbers is
// never a title, whatever its width.
static size_t find_first_numbers(const struct survey *survey)
{
    size_t first = 0;
    while (first < survey->first && !line_is_numbers(&survey->lines[first]))
        first++;
    return skip_numbered_titles(survey, first);
}

// The first rows overrule the majority, so that the row that is blamed is the one that departs from them.
static size_t choose_width(const struct survey *survey, size_t first)
{
    const struct line *row = &survey->lines[first];
    if (row->cells != survey->width)
        return first && row[-1].cells == survey->width ? survey->width : row->cells;
    for (size_t i = first; i > 1 && survey->delimiter != BLANKS; i--) {
        const struct line *above = &survey->lines[i - 1];
        if (above->numbers && above->cells > 2 && is_all_names(above - 1, above->cells) && row[-1].numbers)
            return above->cells;
    }
    return survey->width;
}

static bool find_numeric_columns(struct search *search, size_t first, struct error *error)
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
    struct selection text = {0};
    const char *listed = search->preview->options->text_columns;
    if (listed && has_numbers && selection_parse(listed, &nameless, &text, &(struct error){0}))
        for (uint64_t i = 0; i < text.count; i++)
            search->is_numeric[text.positions[i]] = false;
    free(text.positions);
    return true;
}

static void take_names(struct search *search, size_t at, char delimiter, const struct profile *profile)
{
    struct head *head = search->head;
    head->has_names = true;
    head->names_at = at;
    head->names_delimiter = delimiter;
    head->unnamed = profile->unnamed;
}

static void take_header(struct search *search, size_t index, const struct profile *profile)
{
    take_names(search, search->lines[index].at, search->head->dialect.delimiter, profile);
    search->head->is_ruled = search->lines[index].is_underlined;
}

static bool names_most_columns(const struct profile *profile)
{
    return 2 * profile->words > profile->columns;
}

// The last comment before the rows is a header if it fits them.
static bool find_comment_header(struct search *search, size_t top, struct error *error)
{
    struct preview *preview = search->preview;
    size_t names_at = 0;
    for (size_t at = top ? search->lines[top - 1].end : 0; at < search->lines[top].at;) {
        size_t end = next_line(preview->text, at);
        struct span line = trim_blanks((struct span){preview->text.data + at, end - at});
        size_t hashes = 0;
        while (hashes < line.size && line.data[hashes] == '#')
            hashes++;
        if (hashes && !line_is_rule((struct span){line.data + hashes, line.size - hashes}, BLANKS) &&
            hashes < line.size && !is_line_break(line.data[hashes]))
            names_at = (size_t)(line.data - preview->text.data) + hashes;
        at = end;
    }
    const char delimiters[] = {search->head->dialect.delimiter,
                               search->head->dialect.delimiter == '\t' ? BLANKS : 0, 0};
    for (const char *delimiter = delimiters; names_at && *delimiter && !search->head->has_names;
         delimiter++) {
        // Between tabs or blanks, the hash may stand apart.
        size_t at = names_at + (preview->text.data[names_at] == '\t' && delimiter != delimiters);
        struct profile profile;
        TRY(profile_at(search, at, *delimiter, &profile, error));
        if (names_most_columns(&profile) && !profile.unnamed)
            take_names(search, at, *delimiter, &profile);
    }
    return true;
}

// Whether the numbers of the first row could be the names of columns.
static bool may_be_labels(const struct line *line, const struct profile *profile)
{
    return (profile->counts_up && profile->numbers >= 3 && profile->over_fractions) ||
           (profile->are_years && profile->numbers >= (line->words ? 2U : 3U));
}

static bool shows_header(const struct search *search, size_t index, const struct profile *profile)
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

static bool fail_on_doubt(const struct search *search, size_t index, const char *doubt, struct error *error)
{
    return fail_at(error, preview_line(search->preview, search->lines[index].at),
                   "the first row %s; give --header or --no-header", doubt);
}

// Moves `*top` up past the rows that hold only text and missing cells.
static bool climb_rows(const struct search *search, size_t *top, struct error *error)
{
    for (; *top; --*top) {
        const struct line *line = &search->lines[*top - 1];
        struct profile profile;
        TRY(profile_line(search, *top - 1, &profile, error));
        if (!profile.fits || profile.unnamed || profile.words || line->is_underlined)
            break;
    }
    return true;
}

// Of the lines of names just above the rows, the first of the fullest. Those below it give units.
static bool find_header_above(struct search *search, size_t top, struct error *error)
{
    size_t chosen = top;
    for (size_t index = top; index--;) {
        const struct line *line = &search->lines[index];
        struct profile profile;
        TRY(profile_line(search, index, &profile, error));
        if (!profile.fits || !(profile.words || line->is_underlined))
            break;
        if (chosen < top) {
            char below =
                *trim_blanks((struct span){search->preview->text.data + line[1].at, line[1].end - line[1].at})
                     .data;
            bool may_be_units = is_delimited(search) || below == '(' || below == '[';
            if (!may_be_units || line->end != line[1].at || line->numbers ||
                line->filled < search->lines[chosen].filled)
                break;
            search->head->units_at = line[1].at;
        }
        take_header(search, chosen = index, &profile);
    }
    return true;
}

// Without a header, nothing else marks where the titles end, so a line that might be part of the table stops
// us.
static bool check_titles(const struct search *search, size_t top, struct error *error)
{
    if (!top)
        return true;
    const struct line *title = &search->lines[top - 1];
    const struct line *row = &search->lines[top];
    char advice[128];
    uint64_t line = preview_line(search->preview, title->at);
    uint64_t skipped = preview_line(search->preview, row->at) - 1;
    bool touches = title->end == row->at;
    if (touches && search->width == 2 && search->head->dialect.delimiter == ',' && title->cells == 1 &&
        !search->preview->options->delimiter && search->is_numeric[0] &&
        !tally_fractions(&search->head->census.columns[0]) &&
        !tally_fractions(&search->head->census.columns[1]))
        return fail_at(error, line,
                       "this may name one column with decimal commas, or be a title above two; give "
                       "--decimal , or --skip %" PRIu64,
                       skipped);
    bool resembles_row =
        title->numbers && title->starts_with_word == row->starts_with_word && title->words <= row->words;
    if (!touches || !(resembles_row || (is_delimited(search) && title->filled > 1)))
        return true;
    snprintf(advice, sizeof advice, "mend it, or give --skip %" PRIu64 " if it is a title", skipped);
    return fail_on_width(title->cells, search->width, line, advice, error);
}

// Decides whether `*top`, the first row if it is not, is the header.
static bool judge_first_row(struct search *search, size_t *top, struct error *error)
{
    enum header_choice choice = search->preview->options->header;
    const struct line *line = &search->lines[*top];
    struct profile profile;
    TRY(profile_line(search, *top, &profile, error));
    if (!shows_header(search, *top, &profile)) {
        TRY(find_comment_header(search, *top, error));
        bool is_doubtful = may_be_labels(line, &profile);
        if (choice == HEADER_DETECT && is_doubtful && !search->head->has_names)
            return fail_on_doubt(search, *top, "may be a header of numbered columns, or data", error);
        if (choice == HEADER_DETECT || (search->head->has_names && !is_doubtful))
            return true;
    } else if (choice == HEADER_DETECT && profile.words && profile.leads_with_number && profile.fractions) {
        return fail_on_doubt(search, *top, "has both fractions and text above numbers", error);
    }
    if (!profile.fits)
        return fail_on_width(line->cells, search->width, preview_line(search->preview, line->at),
                             "mend the header, or --skip it", error);
    take_header(search, (*top)++, &profile);
    return true;
}

static bool find_header(struct search *search, size_t first, size_t *top, struct error *error)
{
    const struct read_options *options = search->preview->options;
    struct profile own;
    TRY(profile_line(search, first, &own, error));
    *top = first;
    TRY(climb_rows(search, top, error));
    if (options->header == HEADER_ABSENT) {
        struct profile above = {0};
        TRY(!*top || profile_line(search, *top - 1, &above, error));
        *top = options->has_skip ? 0 : *top - (above.fits && search->width > 1 && names_most_columns(&above));
        return check_titles(search, *top, error);
    }
    if (options->has_skip) {
        *top = 0;
        return judge_first_row(search, top, error);
    }

    // A header may hold numbers, and then outranks a title above it, but not a better header.
    TRY(find_header_above(search, *top, error));
    struct profile above = {0};
    TRY(!search->head->has_names ||
        profile_at(search, search->head->names_at, search->head->names_delimiter, &above, error));
    bool is_own_header = shows_header(search, first, &own) || may_be_labels(&search->lines[first], &own);
    bool is_weak =
        !names_most_columns(&above) && 2 * search->lines[*top - (*top > 0)].filled <= search->width;
    if (search->head->has_names && !(is_own_header && is_weak))
        return true;
    search->head->has_names = false;
    search->head->units_at = 0;
    if (is_own_header)
        *top = first;
    size_t titles = *top;
    TRY(judge_first_row(search, top, error));
    return *top > titles || check_titles(search, titles, error);
}

static bool search_head(struct search *search, struct error *error)
{
    const struct survey *survey = search->survey;
    struct head *head = search->head;
    size_t first = find_first_numbers(survey);
    search->width = larger(choose_width(survey, first), 1);
    head->dialect = (struct dialect){
        search->width == 1 ? BLANKS : survey->delimiter,
        search->preview->options->decimal ? search->preview->options->decimal : '.', search->width};
    size_t top = 0;
    TRY(find_numeric_columns(search, first, error) && find_header(search, first, &top, error));
    for (size_t i = 0; i < top; i++) {
        struct record record = {.kind = search->lines[i].kind};
        if (record_is_faulty(&record))
            return record_fail(&record, preview_line(search->preview, search->lines[i].at), error);
    }
    bool has_rows = !survey->is_whole;
    for (size_t i = top; i < survey->count; i++)
        has_rows |= search->lines[i].kind != RECORD_BARE;
    if (!has_rows || top == survey->count)
        return fail_on_no_rows(error);
    head->rows_at = search->lines[top].at;
    return top == first || census_take(search->preview, &head->dialect, head->rows_at, &head->census, error);
}

bool head_find(struct preview *preview, const struct survey *survey, struct head *head, struct error *error)
{
    struct search search = {.preview = preview, .survey = survey, .lines = survey->lines, .head = head};
    bool found = search_head(&search, error);
    free(search.is_numeric);
    return found;
}
