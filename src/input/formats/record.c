#include "input/formats/record.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// A few bytes of header can declare a field a billion times.
#define MAX_FIELDS MIB
#define MAX_NAME_BYTES (64 * MIB)
#define MAX_RECORD_BYTES (256 * MIB)

bool dtype_of_kind(char kind, uint64_t size, enum dtype *dtype)
{
    static const char kinds[DTYPE_COUNT + 1] = "biuiuiuiuf ff";
    for (*dtype = 0; *dtype < DTYPE_COUNT; ++*dtype)
        if (*dtype != DTYPE_BF16 && kinds[*dtype] == kind && dtype_size(*dtype) == size)
            return true;
    return false;
}

static bool fail_as_too_large(struct error *error)
{
    return fail(error, "a record has over %zu fields or %zu MiB; store it as a plain array", MAX_FIELDS,
                MAX_RECORD_BYTES / MIB);
}

bool record_pad(struct record_type *record, uint64_t size, struct error *error)
{
    if (size > MAX_RECORD_BYTES - record->size)
        return fail_as_too_large(error);
    record->size += size;
    return true;
}

// Joins the pieces into the field's name.
static bool append_field(struct record_type *record, struct record_field field, const struct span pieces[3],
                         struct error *error)
{
    size_t size = pieces[0].size + pieces[1].size + pieces[2].size;
    record->name_bytes += size;
    if (record->count == MAX_FIELDS || record->name_bytes > MAX_NAME_BYTES)
        return fail_as_too_large(error);
    TRY(buffer_reserve(&record->storage, record->count + 1, sizeof field, error));
    record->fields = record->storage.data;
    char *name = allocate(size + 1, 1, error);
    TRY(name);
    field.name = (struct span){name, size};
    for (int i = 0; i < 3; i++)
        if (pieces[i].size)
            name = mempcpy(name, pieces[i].data, pieces[i].size);
    record->fields[record->count++] = field;
    return true;
}

bool record_add(struct record_type *record, struct record_field field, struct span name, struct error *error)
{
    field.offset = record->size;
    TRY(record_pad(record, field.is_text ? field.text_size : dtype_size(field.dtype), error));
    return append_field(record, field, (struct span[3]){name}, error);
}

bool record_add_part(struct record_type *record, const struct record_type *part, struct span name,
                     uint64_t count, struct error *error)
{
    size_t start = record->size;
    if (count > MAX_RECORD_BYTES)
        return fail_as_too_large(error);
    TRY(record_pad(record, count * part->size, error));
    for (uint64_t i = 0; i < count * part->count; i++) {
        uint64_t copy = i / part->count;
        struct record_field field = part->fields[i % part->count];
        field.offset += start + copy * part->size;
        char joint[32];
        size_t size = count > 1 ? (size_t)sprintf(joint, "[%" PRIu64 "]", copy) : 0;
        if (field.name.size)
            joint[size++] = '.';
        TRY(append_field(record, field, (struct span[3]){name, {joint, size}, field.name}, error));
    }
    return true;
}

bool record_open(const struct record_type *record, struct dense_layout layout, struct array *array,
                 struct error *error)
{
    if (!record->count || !record->size)
        return fail(error, "its records have no fields; check the step that wrote it");
    layout.fields = record->fields;
    layout.field_count = record->count;
    layout.record_size = record->size;
    return dense_open(array, &layout, error);
}

void record_free(struct record_type *record)
{
    for (size_t i = 0; i < record->count; i++)
        free((char *)record->fields[i].name.data);
    buffer_free(&record->storage);
    *record = (struct record_type){};
}
