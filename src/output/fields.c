#include "output/fields.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>

static const struct value omitted = {.kind = VALUE_OMITTED};

static void add(struct result_fields *fields, const char *name, struct value value)
{
    assert(fields->count + 1 < MAX_RESULT_FIELDS); // JSON adds the listing
    fields->all[fields->count++] = (struct field){name, value};
}

void result_fields(const struct result *result, struct result_fields *fields)
{
    const struct schema *schema = result->schema;
    fields->count = 0;
    add(fields, "command", text_value(result->command));
    add(fields, "file", result->file ? text_value(result->file) : omitted);
    add(fields, "array", result->array ? text_value(result->array) : omitted);
    add(fields, "dtype", schema ? text_value(schema_type_name(schema)) : omitted);
    add(fields, "shape", schema ? index_value(schema->shape.sizes, schema->shape.rank) : omitted);
    for (size_t i = 0; i < result->field_count; i++)
        add(fields, result->fields[i].name, result->fields[i].value);
    add(fields, "text_columns", result->text_columns.count ? result->text_columns : omitted);
}

static const struct field *find_field(const struct field *fields, size_t count, struct span name)
{
    for (size_t i = 0; i < count; i++)
        if (span_is(name, fields[i].name))
            return &fields[i];
    return nullptr;
}

struct place find_place(const struct result *result, const struct result_fields *fields, struct span path)
{
    static const struct field nothing = {"", {.kind = VALUE_OMITTED}};
    const struct listing *listing = &result->listing;
    struct span name = take_until(&path, '.');
    const struct field *field = find_field(fields->all, fields->count, name);
    if (field || !listing->name)
        return (struct place){.field = field ? field : &nothing, .rest = path};
    if (!listing->count)
        return (struct place){};

    if (span_is(name, listing->name))
        name = take_until(&path, '.');
    struct field entry[MAX_ENTRY_FIELDS];
    field = find_field(entry, listing->entry(listing->context, 0, entry), name);
    // What the entries lack is absent from each, so that the lines stay one an entry.
    return (struct place){.entry_field = field ? (size_t)(field - entry) : MAX_ENTRY_FIELDS, .rest = path};
}

static struct value item_at(struct value value, uint64_t position)
{
    if (value.kind == VALUE_NO_INDEX)
        return (struct value){.kind = VALUE_NO_INDEX};
    if (value.kind == VALUE_LIST && position < value.count)
        return value.items[position];
    return value.kind == VALUE_INDEX && position < value.count ? integer_value(value.index[position])
                                                               : omitted;
}

struct value value_inside(struct value value, struct span *path)
{
    while (path->size) {
        bool is_position = isdigit((unsigned char)*path->data);
        if (value.kind == VALUE_LIST && !is_position)
            break;
        struct span step = take_until(path, '.');
        const struct field *field =
            value.kind == VALUE_RECORD ? find_field(value.fields, value.count, step) : nullptr;
        value = is_position ? item_at(value, strtoull(step.data, nullptr, 10))
                : field     ? field->value
                            : omitted;
    }
    return value;
}
