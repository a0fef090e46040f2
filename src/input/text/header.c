#include "input/text/header.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "input/text/profile.h"

static bool is_delimited(const struct search *search)
{
    return search->head->dialect.delimiter != BLANKS;
}

bool head_split_names(struct preview *preview, const struct head *head, struct previewed *names,
                      struct error *error)
{
    return preview_record(preview, head->names_delimiter, head->dialect.cells == 1, head->names_at, names,
                          error);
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
    // Above tabs, the names often have spaces between them, or a tab after the hash.
    const char delimiters[] = {search->head->dialect.delimiter,
                               search->head->dialect.delimiter == '\t' ? BLANKS : 0, 0};
    for (const char *delimiter = delimiters; names_at && *delimiter && !search->head->has_names;
         delimiter++) {

        struct profile profile;
        TRY(profile_at(search, names_at, *delimiter, &profile, error));
        bool names_all = profile.words && profile.words + profile.leads_with_gap == profile.columns;
        if ((names_all || names_most_columns(&profile)) && !profile.unnamed)
            take_names(search, names_at, *delimiter, &profile);
    }
    return true;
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

static bool has_spaced_delimiter(const struct search *search, const struct line *line)
{
    const char spaced[] = {search->head->dialect.delimiter, ' '};
    return memmem(search->preview->text.data + line->at, line->end - line->at, spaced, sizeof spaced);
}

// Whether a line of names outranks those just below it. A title is less full, or is prose with commas.
static bool outranks(const struct search *search, const struct line *line, const struct profile *below)
{
    if (line->end != line[1].at || line->numbers || line->filled < line[1].filled)
        return false;
    if (!is_delimited(search))
        return below->bracketed == line[1].filled;
    return !has_spaced_delimiter(search, line) || has_spaced_delimiter(search, line + 1);
}

// Under the header, a line of text gives units, or else is a row: then `*top` moves up to it.
static bool find_header_above(struct search *search, size_t *top, struct error *error)
{
    struct head *head = search->head;
    struct profile below = {};
    for (size_t index = *top; index--;) {
        const struct line *line = &search->lines[index];
        struct profile profile;
        TRY(profile_line(search, index, &profile, error));
        if (!profile.fits || !(profile.words || line->is_underlined))
            break;
        if (head->has_names && (head->is_ruled || !outranks(search, line, &below))) {
            head->has_rival = line->end == line[1].at && line->filled == line[1].filled && !head->is_ruled &&
                              !line->is_underlined;
            break;
        }
        if (head->has_names) {
            bool gives_units =
                2 * below.units >= line[1].words && below.words + below.bracketed >= line[1].words;
            head->units_at = gives_units ? line[1].at : 0;
            *top = gives_units ? *top : index + 1;
        }
        take_header(search, index, &profile);
        below = profile;
    }
    return true;
}

// A row has another width if a cell is lost, a label holds a blank, or numbers have run together.
static bool resembles_row(const struct search *search, const struct line *title, const struct line *row)
{
    bool has_prose = false;
    for (const char *c = search->preview->text.data + title->at; c < search->preview->text.data + title->end;
         c++)
        has_prose |= !strchr("0123456789+-.eEdD* \t\r\n", *c);
    bool has_like_cells = title->words <= row->words || (row->words && title->numbers >= row->numbers);
    return title->numbers &&
           (!has_prose || (title->starts_with_word == row->starts_with_word && has_like_cells));
}

// Without a header, nothing marks where the titles end: a line that might be a faulty row is refused.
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
    if (!touches || !(resembles_row(search, title, row) || (is_delimited(search) && title->filled > 1)))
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
    } else if (choice == HEADER_DETECT && profile.words && profile.numbers && !line->is_underlined) {
        // It may be a row with a mistyped cell. Numbers that name columns stand in order.
        if (!names_most_columns(&profile) &&
            ((profile.rises && profile.falls) || (profile.leads_with_number && profile.fractions)))
            return fail_on_doubt(search, *top, "may be a header, or data with text in it", error);
        search->head->names_hold_numbers = true;
    }
    if (!profile.fits)
        return fail_on_width(line->cells, search->width, preview_line(search->preview, line->at),
                             "mend the header, or --skip it", error);
    take_header(search, (*top)++, &profile);
    return true;
}

// A spreadsheet pads a title, and the blank line under it, with delimiters.
static bool follows_padded_title(const struct search *search, size_t first)
{
    size_t title = first;
    while (title && search->lines[title - 1].kind == RECORD_BARE)
        title--;
    for (size_t i = 0; i < title; i++)
        if (search->lines[i].filled > 1 || search->lines[i].numbers)
            return false;
    return title && title < first && search->lines[first].filled > 1;
}

static bool find_header(struct search *search, size_t first, size_t *top, struct error *error)
{
    const struct read_options *options = search->preview->options;
    struct profile own;
    TRY(profile_line(search, first, &own, error));
    *top = first;
    if (!options->has_skip && follows_padded_title(search, first))
        return options->header == HEADER_ABSENT || judge_first_row(search, top, error);
    TRY(climb_rows(search, top, error));
    if (options->header == HEADER_ABSENT) {
        struct profile above = {};
        TRY(!*top || profile_line(search, *top - 1, &above, error));
        const struct line *row = &search->lines[*top];
        bool is_row = names_most_columns(&above) && row[-1].end == row->at && !row[-1].is_underlined;
        *top = options->has_skip ? 0 : *top - is_row;
        return check_titles(search, *top, error);
    }
    if (options->has_skip) {
        *top = 0;
        return judge_first_row(search, top, error);
    }

    // A header may hold numbers, and then outranks a title above it, but not a better header.
    TRY(find_header_above(search, top, error));
    struct profile above = {};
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
    size_t first = survey_first_numbers(survey);
    search->width = larger(survey_table_width(survey, first), 1);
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
