#include "input/schema.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/integers.h"

// i8 and u8 are absent on purpose: see dtype_parse().
static const char *const dtype_names[DTYPE_COUNT][2] = {
    {"bool", "bool"},     {"int8", "int8"},   {"uint8", "uint8"}, {"int16", "i16"},  {"uint16", "u16"},
    {"int32", "i32"},     {"uint32", "u32"},  {"int64", "i64"},   {"uint64", "u64"}, {"float16", "f16"},
    {"bfloat16", "bf16"}, {"float32", "f32"}, {"float64", "f64"},
};

const char *dtype_name(enum dtype dtype)
{
    return dtype_names[dtype][0];
}

bool dtype_parse(const char *name, enum dtype *dtype, struct error *error)
{
    for (*dtype = 0; *dtype < DTYPE_COUNT; ++*dtype)
        if (!strcasecmp(name, dtype_names[*dtype][0]) || !strcasecmp(name, dtype_names[*dtype][1]))
            return true;
    if (!strcasecmp(name, "i8") || !strcasecmp(name, "u8")) {
        const char *kind = tolower(*name) == 'u' ? "uint" : "int";
        return fail(error, "type '%s' is 8 bytes in NumPy and 8 bits in Rust; write %s64 or %s8", name, kind,
                    kind);
    }
    return fail(
        error,
        "unknown type '%s'; use bool, int8 to int64, uint8 to uint64, float16, bfloat16, float32 or float64",
        name);
}

enum dtype dtype_common(enum dtype low, enum dtype high)
{
    if (low > high)
        return dtype_common(high, low);
    if (low == high || low == DTYPE_BOOL)
        return high;
    if (dtype_is_float(high))
        return dtype_is_float(low) && high != DTYPE_F64 ? DTYPE_F32 : DTYPE_F64;
    if (dtype_is_unsigned(low) || !dtype_is_unsigned(high))
        return high;
    return high == DTYPE_U8 ? DTYPE_I16 : high == DTYPE_U16 ? DTYPE_I32 : DTYPE_I64;
}

uint64_t shape_rows(const struct shape *shape)
{
    return shape->rank ? shape->sizes[0] : 1;
}

uint64_t shape_columns(const struct shape *shape)
{
    uint64_t columns = 1;
    for (int axis = 1; axis < shape->rank; axis++)
        columns *= shape->sizes[axis];
    return columns;
}

bool shape_count(const struct shape *shape, uint64_t *count)
{
    // An empty axis must not hide an overflow among the others, which shape_columns() multiplies.
    bool is_empty = false;
    *count = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        is_empty |= !shape->sizes[axis];
        TRY(!ckd_mul(count, *count, larger(shape->sizes[axis], 1)));
    }
    if (is_empty)
        *count = 0;
    return true;
}

int shape_unknown_axis(const struct shape *shape)
{
    int axis = shape->rank - 1;
    while (axis >= 0 && shape->sizes[axis] != UNKNOWN_SIZE)
        axis--;
    return axis;
}

bool shape_fit(struct shape *shape, uint64_t count)
{
    struct shape known = *shape;
    int unknown = shape_unknown_axis(shape);
    if (unknown >= 0)
        known.sizes[unknown] = 1;
    uint64_t product;
    TRY(shape_count(&known, &product));
    if (unknown < 0)
        return product == count;
    TRY(product && count % product == 0);
    shape->sizes[unknown] = count / product;
    return true;
}

bool shape_equal(const struct shape *a, const struct shape *b)
{
    return a->rank == b->rank && !memcmp(a->sizes, b->sizes, (size_t)a->rank * sizeof *a->sizes);
}

void shape_index(const struct shape *shape, uint64_t row, uint64_t column, uint64_t *index)
{
    for (int axis = shape->rank - 1; axis > 0; axis--) {
        index[axis] = column % shape->sizes[axis];
        column /= shape->sizes[axis];
    }
    if (shape->rank)
        index[0] = row;
}

struct shape_text shape_spell(const struct shape *shape)
{
    struct shape_text spelled = {"()"};
    size_t used = 0;
    for (int axis = 0; axis < shape->rank && used < sizeof spelled.text; axis++) {
        bool unknown = shape->sizes[axis] == UNKNOWN_SIZE;
        used += (size_t)snprintf(spelled.text + used, sizeof spelled.text - used, "%s%s%" PRIu64,
                                 axis ? "," : "", unknown ? "-" : "", unknown ? 1 : shape->sizes[axis]);
    }
    return spelled;
}

const char *schema_type_name(const struct schema *schema)
{
    return schema->columns ? "table" : dtype_name(schema->dtype);
}

enum dtype schema_column_dtype(const struct schema *schema, uint64_t position)
{
    return schema->columns ? schema->columns[position].dtype : schema->dtype;
}

bool schema_copy(const struct schema *schema, struct schema *copy, struct error *error)
{
    *copy = *schema;
    if (!schema->columns)
        return true;
    TRY(copy->columns = allocate(schema->shape.sizes[1], sizeof *copy->columns, error));
    for (uint64_t i = 0; i < schema->shape.sizes[1]; i++) {
        const struct column *column = &schema->columns[i];
        copy->columns[i] = (struct column){nullptr, column->dtype, column->is_text, column->unit};
        if (column->name)
            TRY(copy->columns[i].name = copy_text(column->name, strlen(column->name), error));
    }
    return true;
}

void schema_free(struct schema *schema)
{
    for (uint64_t i = 0; schema->columns && i < schema->shape.sizes[1]; i++)
        free(schema->columns[i].name);
    free(schema->columns);
    schema->columns = nullptr;
}

static size_t count_named(const struct schema *schema, struct span name, uint64_t *position)
{
    size_t count = 0;
    for (uint64_t i = 0; schema->columns && i < schema->shape.sizes[1]; i++) {
        const char *candidate = schema->columns[i].name;
        if (candidate && strlen(candidate) == name.size && !memcmp(candidate, name.data, name.size) &&
            !count++)
            *position = i;
    }
    return count;
}

// A name wins over a position, since a header of years could not be picked from otherwise.
static bool parse_item(struct span item, const struct schema *schema, uint64_t *first, uint64_t *last,
                       struct error *error)
{
    size_t named = count_named(schema, item, first);
    if (named > 1)
        return fail(error, "%zu columns are named '%.*s'; pick one by position", named, (int)item.size,
                    item.data);
    if (named) {
        *last = *first;
        return true;
    }
    char *end = nullptr;
    if (isdigit((unsigned char)*item.data)) {
        *first = *last = strtoull(item.data, &end, 10);
        if (*end == '-' && isdigit((unsigned char)end[1]))
            *last = strtoull(end + 1, &end, 10);
    }
    if (end != item.data + item.size || *first > *last)
        return fail(error,
                    "no column '%.*s'; give names, positions from 0 or ranges such as 4-7 (see arrstat info)",
                    (int)item.size, item.data);
    uint64_t columns = shape_columns(&schema->shape);
    if (*last >= columns)
        return fail(error, "no column %" PRIu64 ": there are %" PRIu64 "; positions count from 0", *last,
                    columns);
    return true;
}

static bool parse_items(const char *list, const struct schema *schema, struct buffer *positions,
                        uint64_t *count, struct error *error)
{
    for (const char *rest = list; rest;) {
        struct span item = {rest, strcspn(rest, ",")};
        uint64_t first = 0;
        uint64_t last = 0;
        // A name may hold commas: the longest run of items that is a name wins.
        for (size_t size = item.size; rest[size];) {
            size += 1 + strcspn(rest + size + 1, ",");
            if (count_named(schema, (struct span){rest, size}, &first))
                item.size = size;
        }
        TRY(parse_item(item, schema, &first, &last, error));
        TRY(buffer_reserve(positions, *count + (last - first) + 1, sizeof(uint64_t), error));
        while (first <= last)
            ((uint64_t *)positions->data)[(*count)++] = first++;
        rest = rest[item.size] ? rest + item.size + 1 : nullptr;
    }
    return true;
}

bool selection_parse(const char *list, const struct schema *schema, struct selection *selection,
                     struct error *error)
{
    struct buffer positions = {};
    uint64_t count = 0;
    if (!parse_items(list, schema, &positions, &count, error)) {
        buffer_free(&positions);
        return false;
    }
    *selection = (struct selection){count, positions.data};
    return true;
}
