#include "input/text/survey.h"

#include <stdlib.h>

// More of the preview is surveyed until it shows this many agreeing records, or a few with this many numbers.
#define FIRST_WINDOW (8 * KIB)
#define ENOUGH_RECORDS 64
#define FEW_RECORDS 4
#define ENOUGH_NUMBERS 1000

bool fail_on_no_rows(struct error *error)
{
    return fail(error, "the table has no rows; check that the file is whole");
}

void survey_free(struct survey *survey)
{
    buffer_free(&survey->memory);
}

static bool is_glued(const struct preview *preview, struct span content)
{
    for (content = trim_blanks(content); content.size;) {
        struct span part = {content.data, 0};
        while (part.size < content.size && !is_blank(part.data[part.size]))
            part.size++;
        TRY(is_digit(part.data[part.size - 1]) && !isnan(preview_read(preview, part).number.value));
        content = trim_blanks((struct span){part.data + part.size, content.size - part.size});
    }
    return true;
}

static bool is_dangling(const struct preview *preview, struct span content)
{
    TRY(content.size > 1 && strchr(",;|", content.data[--content.size]));
    return is_meant_as_number(preview_read(preview, content).meaning);
}

static void describe(const struct preview *preview, const struct previewed *previewed, struct survey *survey,
                     struct line *line)
{
    for (size_t i = 0; i < line->cells; i++) {
        struct span cell = previewed_cell(previewed, i);
        struct reading reading = preview_read(preview, cell);
        bool has_quotes = is_quoted(trim_blanks(cell));
        bool is_number = is_meant_as_number(reading.meaning);
        // A comma is a decimal mark only where something else delimits.
        if (line->cells == 1 && !has_quotes && !preview->options->decimal &&
            memchr(cell.data, ',', cell.size))
            is_number = false;
        bool is_word = !is_number && reading.meaning > MEANS_MISSING;
        line->numbers += is_number;
        line->words += is_word;
        line->filled += reading.meaning != MEANS_EMPTY;
        line->quoted_numbers += is_number && has_quotes;
        line->ends_empty = reading.meaning == MEANS_EMPTY;
        line->starts_with_word |= !i && is_word;
        line->starts_with_quote |= !i && has_quotes;
        survey->number_bytes += is_number ? reading.content.size : 0;
        survey->glued += is_word && !has_quotes && is_glued(preview, reading.content);
        survey->dangling += is_word && is_dangling(preview, trim_blanks(cell));
    }
}

static bool add_record(struct preview *preview, struct survey *survey, size_t *at, struct error *error)
{
    struct previewed previewed;
    TRY(preview_record(preview, survey->delimiter, 0, *at, &previewed, error));
    struct line line = {.at = *at, .end = previewed.record.end, .kind = previewed.record.kind};
    if (line.kind == RECORD_TOO_LONG)
        return record_fail(&previewed.record, preview_line(preview, *at), error);
    if (record_is_faulty(&previewed.record))
        line.end = next_line(preview->text, *at);
    else
        line.cells = previewed.record.cells;
    *at = line.end;
    if (line.kind == RECORD_BLANK || line.kind == RECORD_COMMENT)
        return true;
    struct line *last = survey->count ? &survey->lines[survey->count - 1] : nullptr;
    bool is_rule = line_is_rule((struct span){previewed.text, line.end - line.at}, survey->delimiter);
    // Under a row of numbers that is not the first, dashes are a row, though perhaps a faulty one.
    if (is_rule && (survey->count < 2 || !last->numbers || !last[-1].numbers)) {
        if (last && last->end == line.at) {
            last->is_underlined = true;
            last->end = line.end;
        }
        return true;
    }
    describe(preview, &previewed, survey, &line);
    survey->numbers += line.numbers;
    TRY(buffer_reserve(&survey->memory, survey->count + 1, sizeof line, error));
    survey->lines = survey->memory.data;
    survey->lines[survey->count++] = line;
    return true;
}

static bool find_width(struct survey *survey, struct error *error)
{
    size_t widest = 0;
    for (size_t i = 0; i < survey->count; i++)
        widest = larger(widest, survey->lines[i].cells);
    size_t *weights = allocate(widest + 1, sizeof *weights, error);
    TRY(weights);
    for (size_t i = 0; i < survey->count; i++)
        weights[survey->lines[i].cells] +=
            survey->numbers ? survey->lines[i].numbers : survey->lines[i].filled;
    survey->width = survey->count ? survey->lines->cells : 0;
    for (size_t i = 0; i < survey->count; i++)
        if (weights[survey->lines[i].cells] > weights[survey->width])
            survey->width = survey->lines[i].cells;
    free(weights);
    return true;
}

static void count_agreeing(struct survey *survey)
{
    const struct line *lines = survey->lines;
    while (survey->first + 1 < survey->count && (lines[survey->first].cells != survey->width ||
                                                 (survey->numbers && !lines[survey->first].numbers)))
        survey->first++;
    size_t top = survey->first;
    while (top && lines[top - 1].cells == survey->width)
        top--;
    for (size_t i = top; i < survey->count; i++) {
        // Any line at all is one cell; and prose above a table may happen to agree with itself.
        if (lines[i].cells == survey->width)
            survey->agreeing += survey->width > 1 || !lines[i].words;
        else if (!survey->numbers)
            survey->agreeing = 0;
    }
}

static bool survey_with(struct preview *preview, size_t start, size_t window, struct survey *survey,
                        struct error *error)
{
    size_t at = start;
    while (at < preview->text.size && (at - start < window || survey->count < FEW_RECORDS))
        TRY(add_record(preview, survey, &at, error));
    survey->end = at;
    survey->is_whole = at == preview->text.size;
    TRY(find_width(survey, error));
    count_agreeing(survey);
    return true;
}

static bool is_better(const struct survey *challenger, const struct survey *holder)
{
    // Rows such as `1, 2` agree between blanks too, and a title may happen to have as many words.
    if (challenger->delimiter == BLANKS && challenger->dangling && holder->numbers > challenger->numbers)
        return false;
    if (challenger->agreeing != holder->agreeing)
        return challenger->agreeing > holder->agreeing;
    // Text often holds blanks, so they win a tie only if the other delimiter leaves numbers unsplit.
    if (challenger->delimiter == BLANKS && (holder->numbers || holder->agreeing == 1) && !holder->glued)
        return false;
    return challenger->number_bytes > holder->number_bytes;
}

static bool is_candidate(const struct preview *preview, struct span window, char delimiter)
{
    if (delimiter == ',' && preview->options->decimal == ',' && !memchr(window.data, '"', window.size))
        return false;
    return memchr(window.data, delimiter, window.size);
}

static void keep_better(struct survey *best, struct survey *challenger)
{
    if (best->delimiter && !is_better(challenger, best)) {
        survey_free(challenger);
        return;
    }
    survey_free(best);
    *best = *challenger;
}

static bool survey_window(struct preview *preview, size_t start, size_t window, struct survey *best,
                          struct error *error)
{
    *best = (struct survey){};
    TRY(preview_grow(preview, start + window + 1, error));
    // Blanks come last in rank, but go first: their records show which other delimiters are worth a try.
    char given = preview->options->delimiter;
    struct survey last = {.delimiter = given ? given : BLANKS};
    bool succeeded = survey_with(preview, start, window, &last, error);
    for (const char *delimiter = given ? "" : "\t;|,"; *delimiter && succeeded; delimiter++) {
        struct survey survey = {.delimiter = *delimiter};
        if (!is_candidate(preview, (struct span){preview->text.data + start, last.end - start}, *delimiter))
            continue;
        succeeded = survey_with(preview, start, window, &survey, error);
        keep_better(best, &survey);
    }
    keep_better(best, &last);
    return succeeded;
}

static bool skip_comments(struct preview *preview, size_t *at, struct error *error)
{
    for (struct previewed previewed; *at < preview->text.size; *at = previewed.record.end) {
        TRY(preview_record(preview, '\n', 0, *at, &previewed, error));
        bool is_comment = previewed.record.kind == RECORD_COMMENT;
        // A row of hashes may turn out to be a cell.
        if (previewed.record.kind != RECORD_BLANK &&
            (!is_comment || !strncmp(previewed.text, "###", smaller(3, previewed.record.end - *at))))
            break;
    }
    return true;
}

bool survey_best(struct preview *preview, struct survey *survey, struct error *error)
{
    size_t start = 0;
    TRY(skip_comments(preview, &start, error));
    for (size_t window = FIRST_WINDOW;; window = smaller(4 * window, PREVIEW_BYTES)) {
        TRY(survey_window(preview, start, window, survey, error));
        bool is_settled =
            survey->numbers >= ENOUGH_RECORDS &&
            survey->agreeing >= (survey->numbers >= ENOUGH_NUMBERS ? FEW_RECORDS : ENOUGH_RECORDS);
        if (is_settled || survey->is_whole || window == PREVIEW_BYTES)
            return survey->count || fail_on_no_rows(error);
        survey_free(survey);
    }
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
        if (lines[i].numbers && !lines[i].starts_with_word && (lines[i].filled > 1 || i > first))
            break;
    }
    return first;
}

size_t survey_first_numbers(const struct survey *survey)
{
    size_t first = 0;
    while (first < survey->first && !line_is_numbers(&survey->lines[first]))
        first++;
    return skip_numbered_titles(survey, first);
}

size_t survey_table_width(const struct survey *survey, size_t first)
{
    const struct line *row = &survey->lines[first];
    // Read as one column, the rows under a lone number would pass for text. `1` above `2,5` is one column.
    if (row->cells == 1 && first + 1 < survey->count && !(row[1].cells == 1 && row[1].numbers) &&
        (survey->width > 2 || survey->delimiter != ','))
        return survey->width;
    if (row->cells != survey->width)
        return first && row[-1].cells == survey->width ? survey->width : row->cells;
    for (size_t i = first; i > 1 && survey->delimiter != BLANKS; i--) {
        const struct line *above = &survey->lines[i - 1];
        if (above->numbers && above->cells > 2 && is_all_names(above - 1, above->cells) && row[-1].numbers)
            return above->cells;
    }
    return survey->width;
}
