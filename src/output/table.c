// A result as tab-separated rows: the default table, or the fields that --print names.
#include "output/fields.h"
#include "output/forms.h"

struct rows {
    const struct listing *listing; // nullptr for the one row of the result itself
    struct place places[MAX_PRINTED_FIELDS + 1];
    size_t place_count;

    char heading[MAX_HEADING];
    size_t heading_size;
};

static void add_cells(struct page *page, const struct value *value, struct span path);

static void add_text(struct page *page, struct span text)
{
    while (text.size) {
        size_t size = escape_next(&text, page_room(page, ESCAPED_CHARS));
        page->next += size;
    }
}

static void add_index(struct page *page, const struct value *index)
{
    for (size_t axis = 0; axis < index->count; axis++) {
        if (axis)
            page_add_char(page, ',');
        page_add_integer(page, index->index[axis]);
    }
    if (!index->count)
        page_add_text(page, "()");
}

// An absent list fills as many cells as it stands for.
static void add_parts(struct page *page, const struct value *value, struct span path)
{
    for (size_t i = 0; i < larger(value->count, 1); i++) {
        if (i)
            page_add_char(page, '\t');
        if (value->count && value->kind == VALUE_LIST)
            add_cells(page, &value->items[i], path);
        else if (value->count && value->kind == VALUE_RECORD)
            add_cells(page, &value->fields[i].value, path);
        else
            page_add_text(page, "NA");
    }
}

static void add_cells(struct page *page, const struct value *value, struct span path)
{
    struct value inside;
    if (path.size) {
        inside = value_inside(*value, &path);
        value = &inside;
    }
    if (value->kind == VALUE_INTEGER)
        page_add_integer(page, value->integer);
    else if (value->kind == VALUE_FLOAT)
        page_add_float(page, value->real);
    else if (value->kind == VALUE_TEXT)
        add_text(page, (struct span){value->text, value->count});
    else if (value->kind == VALUE_INDEX)
        add_index(page, value);
    else
        add_parts(page, value, path);
}

static bool format_rows(const void *context, uint64_t first, size_t count, struct page *page, struct error *)
{
    const struct rows *rows = context;
    struct field entry[MAX_ENTRY_FIELDS + 1] = {[MAX_ENTRY_FIELDS].value.kind = VALUE_OMITTED};
    for (uint64_t row = first; row < first + count; row++) {
        if (rows->listing)
            rows->listing->entry(rows->listing->context, row, entry);
        for (size_t i = 0; i < rows->place_count; i++) {
            const struct place *place = &rows->places[i];
            add_cells(page, place->field ? &place->field->value : &entry[place->entry_field].value,
                      place->rest);
            page_add_char(page, i + 1 < rows->place_count ? '\t' : '\n');
        }
    }
    return true;
}

static bool print_rows(struct printer *printer, struct rows *rows, enum passage passage, struct error *error)
{
    struct span heading = {rows->heading, printer->options->no_heading ? 0 : rows->heading_size};
    if (heading.size)
        rows->heading[heading.size - 1] = '\n';
    struct items items = {rows->listing ? rows->listing->count : 1, 16 * rows->place_count, format_rows,
                          rows};
    return printer_write_items(printer, passage, heading, &items, error);
}

bool print_chosen_fields(struct printer *printer, const struct result *result, struct error *error)
{
    struct result_fields fields;
    result_fields(result, &fields);
    struct rows rows = {};
    const struct field *file = &fields.all[FIELD_FILE];
    struct span list = span_of(printer->options->print);
    bool lacks_file = printer->options->with_filename;
    while (list.size && rows.place_count < MAX_PRINTED_FIELDS) {
        struct place place = find_place(result, &fields, take_until(&list, ','));
        rows.places[rows.place_count++] = place;
        lacks_file &= place.field != file;
        if (!place.field)
            rows.listing = &result->listing;
    }
    if (lacks_file) {
        memmove(rows.places + 1, rows.places, rows.place_count++ * sizeof *rows.places);
        rows.places[0] = (struct place){.field = file};
    }
    return print_rows(printer, &rows, PASSAGE_TEXT, error);
}

// A point's three cells are headed mean_x, mean_y and mean_z.
static void add_column(struct rows *rows, const struct field *field, struct place place)
{
    bool is_point =
        field->value.count == 3 && (field->value.kind == VALUE_LIST || field->value.kind == VALUE_ABSENT);
    const char *name = field->name;
    char *end = rows->heading + rows->heading_size;
    size_t room = sizeof rows->heading - rows->heading_size;
    int size = is_point ? snprintf(end, room, "%s_x\t%s_y\t%s_z\t", name, name, name)
                        : snprintf(end, room, "%s\t", name);
    rows->heading_size += smaller((size_t)size, room);
    rows->places[rows->place_count++] = place;
}

static void add_result_column(struct rows *rows, const struct field *field)
{
    if (field->value.kind != VALUE_OMITTED)
        add_column(rows, field, (struct place){.field = field});
}

static struct rows start_rows(const struct printer *printer, const struct result_fields *fields)
{
    struct rows rows = {};
    bool shows_file = printer->has_several_files || printer->options->with_filename;
    if (shows_file)
        add_result_column(&rows, &fields->all[FIELD_FILE]);
    if (shows_file || printer->has_several_arrays)
        add_result_column(&rows, &fields->all[FIELD_ARRAY]);
    return rows;
}

static bool print_listing(struct printer *printer, const struct result *result, struct rows rows,
                          struct error *error)
{
    rows.listing = &result->listing;
    struct field entry[MAX_ENTRY_FIELDS];
    size_t count = rows.listing->entry(rows.listing->context, 0, entry);
    for (size_t i = 0; i < count; i++)
        add_column(&rows, &entry[i], (struct place){.entry_field = i});
    return print_rows(printer, &rows, PASSAGE_ROWS, error);
}

bool print_table(struct printer *printer, const struct result *result, struct error *error)
{
    struct result_fields fields;
    result_fields(result, &fields);
    if (result->field_count) {
        struct rows rows = start_rows(printer, &fields);
        size_t first = result->tabulates_schema ? FIELD_DTYPE : FIELD_OWN;
        for (size_t i = first; i < FIELD_OWN + result->field_count; i++)
            add_result_column(&rows, &fields.all[i]);
        TRY(print_rows(printer, &rows, PASSAGE_ROWS, error));
    }
    return !result->listing.name || !result->listing.count ||
           print_listing(printer, result, start_rows(printer, &fields), error);
}
