#include "input/text/detect.h"

#include <inttypes.h>
#include <isa-l/crc.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "input/text/header.h"

static bool name_columns(struct preview *preview, const struct head *head, struct column *columns,
                         struct error *error)
{
    struct previewed names;
    TRY(head_split_names(preview, head, &names, error));
    for (size_t i = 0; i < names.record.cells && i + head->unnamed < head->dialect.cells; i++) {
        struct span cell = previewed_cell(&names, i);
        if (!cell_content(cell).size)
            continue;
        char *name = columns[i + head->unnamed].name = allocate(cell.size + 1, 1, error);
        TRY(name);
        cell_unquote(cell, name);
    }
    // In `#,x,y` the hash is the first name.
    bool is_hash = head->names_at && preview->text.data[head->names_at - 1] == '#';
    return !is_hash || columns->name || (columns->name = copy_text("#", 1, error));
}

static bool keep_units(struct preview *preview, const struct head *head, struct column *columns,
                       struct error *error)
{
    struct previewed units;
    TRY(preview_record(preview, head->dialect.delimiter, head->dialect.cells == 1, head->units_at, &units,
                       error));
    for (size_t i = 0; i < units.record.cells && i + head->unnamed < head->dialect.cells; i++) {
        struct span unit = cell_content(previewed_cell(&units, i));
        columns[i + head->unnamed].unit = crc32_gzip_refl(0, (const unsigned char *)unit.data, unit.size);
    }
    return true;
}

// Rows that end in a delimiter have no column after it.
static size_t count_columns(const struct head *head, const struct column *columns)
{
    size_t width = head->dialect.cells;
    while (width > 1 && !columns[width - 1].name &&
           head->census.columns[width - 1].cells[MEANS_EMPTY] == head->census.rows && head->census.rows)
        width--;
    return width;
}

static bool mark_text_columns(struct array *array, const struct head *head, struct error *error)
{
    struct schema *schema = &array->schema;
    for (size_t i = 0; i < schema->shape.sizes[1]; i++) {
        schema->columns[i].is_text = tally_is_text(&head->census.columns[i]);
    }
    schema->columns->is_text |= head->has_names && !schema->columns->name && schema->shape.sizes[1] > 1;
    struct selection listed = {};
    TRY(!array->options->text_columns ||
        selection_parse(array->options->text_columns, schema, &listed, error));
    for (uint64_t i = 0; i < listed.count; i++)
        schema->columns[listed.positions[i]].is_text = true;
    free(listed.positions);
    return true;
}

// Commas such as that of 1,234 prove nothing. Unless others do, the decoder refuses the first that it reads.
static bool has_decimal_commas(const struct schema *schema, const struct census *census)
{
    size_t points = 0;
    size_t commas = 0;
    size_t doubtful = 0;
    for (size_t i = 0; i < schema->shape.sizes[1]; i++) {
        const uint32_t *cells = census->columns[i].cells;
        if (!schema->columns[i].is_text) {
            points += cells[MEANS_FLOAT];
            commas += cells[MEANS_OTHER_POINT];
            doubtful += cells[MEANS_POINT_OR_THOUSANDS];
        }
    }
    return commas && commas + doubtful > points;
}

static void describe(struct array *array, const struct preview *preview, const struct head *head,
                     const struct detection *detection)
{
    const struct dialect *dialect = &detection->layout.dialect;
    char delimiter[32];
    snprintf(delimiter, sizeof delimiter,
             dialect->cells == 1            ? "one cell a line"
             : dialect->delimiter == BLANKS ? "delimited by blanks"
             : dialect->delimiter == '\t'   ? "delimited by tabs"
                                            : "delimited by '%c'",
             dialect->delimiter);
    char header[48] = "no header";
    if (head->has_names)
        snprintf(header, sizeof header, "header on line %" PRIu64, preview_line(preview, head->names_at));
    snprintf(array->details, sizeof array->details, "%s, decimal %s, %s, rows from line %" PRIu64, delimiter,
             dialect->point == ',' ? "comma" : "point", header, detection->first_line);
}

// Says so where a line that might be meant as data is taken for none.
static void note_guesses(const struct array *array, const struct preview *preview, const struct head *head)
{
    if (head->names_hold_numbers)
        log_note(array->file,
                 "line %" PRIu64 " has both text and numbers above the numbers, and is read as the header; "
                 "--header or --no-header says which it is",
                 preview_line(preview, head->names_at));
    if (head->has_names && head->has_rival)
        log_note(array->file, "line %" PRIu64 " is read as the header, and the line above it as a title",
                 preview_line(preview, head->names_at));
    if (head->units_at)
        log_note(array->file,
                 "line %" PRIu64 " has text above the numbers, and is read as part of the header",
                 preview_line(preview, head->units_at));
}

static bool settle(struct array *array, struct preview *preview, const struct head *head,
                   struct detection *detection, struct error *error)
{
    struct schema *schema = &array->schema;
    *schema = (struct schema){.dtype = DTYPE_F64, .shape = {2, {UNKNOWN_SIZE, head->dialect.cells}}};
    TRY(schema->columns = allocate(head->dialect.cells, sizeof *schema->columns, error));
    TRY(!head->has_names || name_columns(preview, head, schema->columns, error));
    TRY(!head->units_at || keep_units(preview, head, schema->columns, error));
    schema->shape.sizes[1] = count_columns(head, schema->columns);
    TRY(mark_text_columns(array, head, error));

    *detection = (struct detection){{head->dialect, schema->shape.sizes[1]},
                                    preview_line(preview, head->rows_at),
                                    head->is_ruled,
                                    !head->census.has_quotes};
    if (!array->options->decimal && head->dialect.cells > 1 && has_decimal_commas(schema, &head->census))
        detection->layout.dialect.point = ',';
    for (size_t i = 0; i < schema->shape.sizes[1]; i++) {
        const struct tally *tally = &head->census.columns[i];
        bool has_fractions = detection->layout.dialect.point == head->dialect.point
                                 ? tally->cells[MEANS_FLOAT]
                                 : tally_fractions(tally);
        schema->columns[i].dtype = has_fractions ? DTYPE_F64 : DTYPE_I64;
    }
    describe(array, preview, head, detection);
    note_guesses(array, preview, head);
    uint64_t skipped;
    return source_skip(array->source, head->rows_at, &skipped, error);
}

bool detect_table(struct array *array, const struct missing_list *missing, struct detection *detection,
                  struct error *error)
{
    struct preview preview = {.source = array->source, .options = array->options, .missing = missing};
    struct survey survey = {};
    struct head head = {};
    bool found = preview_open(&preview, error) && survey_best(&preview, &survey, error) &&
                 head_find(&preview, &survey, &head, error) &&
                 settle(array, &preview, &head, detection, error);
    free(head.census.columns);
    survey_free(&survey);
    preview_close(&preview);
    return found;
}
