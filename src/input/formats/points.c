#include "input/formats/points.h"

#include <stdlib.h>

#include "base/scan.h"

// Copies text, with blanks in place of the words that are not columns.
struct eraser {
    struct source *source;
    bool is_in_word, is_erasing, is_in_length;
    size_t next;         // property
    uint64_t words_left; // of the property before it
    size_t property_count;
    struct property properties[];
};

// Words after the last property stay, so that the table's reader reports them.
static void start_word(struct eraser *eraser)
{
    eraser->is_in_length = false;
    while (!eraser->words_left && eraser->next < eraser->property_count) {
        const struct property *property = &eraser->properties[eraser->next++];
        eraser->is_erasing = property->role != PROPERTY_COLUMN;
        eraser->is_in_length = property->role == PROPERTY_LIST;
        eraser->words_left = eraser->is_in_length ? 1 : property->count;
    }
    if (eraser->words_left)
        eraser->words_left--;
    else
        eraser->is_erasing = false;
}

static bool erase_some(void *state, void *into, size_t capacity, size_t *got, struct error *error)
{
    struct eraser *eraser = state;
    TRY(source_read(eraser->source, into, capacity, got, error));
    for (char *byte = into; byte < (char *)into + *got; byte++) {
        if (*byte == '\n')
            eraser->next = eraser->words_left = 0;
        if (!eraser->is_in_word && !is_space(*byte))
            start_word(eraser);
        eraser->is_in_word = !is_space(*byte);
        if (!eraser->is_in_word || !eraser->is_erasing)
            continue;
        unsigned digit = (unsigned)(*byte - '0');
        if (eraser->is_in_length && digit > 9)
            continue; // reported likewise
        if (eraser->is_in_length)
            eraser->words_left = smaller(eraser->words_left * 10 + digit, UINT32_MAX);
        *byte = ' ';
    }
    return true;
}

static bool erase_other_words(struct input *input, struct array *array, const struct property *properties,
                              size_t count, struct error *error)
{
    static const struct producer producer = {.read = erase_some, .close = free};
    struct eraser *eraser = allocate(1, sizeof *eraser + count * sizeof *properties, error);
    TRY(eraser);
    eraser->source = array->source;
    eraser->property_count = count;
    memcpy(eraser->properties, properties, count * sizeof *properties);
    return input_replace_source(input, array, source_from_producer(&producer, eraser, UNKNOWN_SIZE, error));
}

bool points_open_text(struct input *input, struct array *array, const struct record_type *record,
                      const struct property *properties, size_t property_count, struct declared_table table,
                      struct error *error)
{
    if (!record->count)
        return fail(error, "its points have no fields; check the step that wrote it");
    bool has_other_words = false;
    for (size_t i = 0; i < property_count; i++)
        has_other_words |= properties[i].role != PROPERTY_COLUMN;
    TRY(!has_other_words || erase_other_words(input, array, properties, property_count, error));

    struct column *columns = allocate(record->count, sizeof *columns, error);
    TRY(columns);
    for (size_t i = 0; i < record->count; i++)
        columns[i] = (struct column){(char *)record->fields[i].name.data, record->fields[i].dtype, false, 0};
    table.columns = columns;
    table.column_count = record->count;
    bool opened = table_open_declared(array, &table, error);
    free(columns);
    return opened;
}
