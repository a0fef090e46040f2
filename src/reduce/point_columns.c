#include "reduce/point_columns.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "common/points.h"

static bool select_three(struct array *array, const uint64_t positions[POINT_AXES], struct error *error)
{
    uint64_t *copy = allocate(POINT_AXES, sizeof *copy, error);
    TRY(copy);
    array_select(array, (struct selection){POINT_AXES, memcpy(copy, positions, POINT_AXES * sizeof *copy)});
    return true;
}

// How many columns have the name, and where the last is.
static size_t find_named(const struct schema *schema, const char *name, uint64_t *position)
{
    size_t count = 0;
    for (uint64_t i = 0; i < schema->shape.sizes[1]; i++)
        if (schema->columns[i].name && !strcasecmp(schema->columns[i].name, name)) {
            *position = i;
            count++;
        }
    return count;
}

bool choose_table_columns(struct array *array, struct error *error)
{
    const struct schema *schema = &array->schema;
    uint64_t positions[POINT_AXES];
    size_t named = find_named(schema, "x", &positions[0]) * find_named(schema, "y", &positions[1]) *
                   find_named(schema, "z", &positions[2]);
    if (named > 1)
        return fail(error, "several columns are named x, y or z; pick three by position with --columns");
    for (int axis = 0; named && axis < POINT_AXES; axis++)
        if (schema->columns[positions[axis]].is_text)
            return fail(error, "column %s holds text; fix it, or pick three with --columns",
                        schema->columns[positions[axis]].name);
    if (named)
        return select_three(array, positions, error);
    TRY(array_select_numeric(array, error));
    if (!fnmatch("*.xyz?(.gz|.zst)", array->file, FNM_CASEFOLD | FNM_EXTMATCH))
        array->selection.count = smaller(array->selection.count, POINT_AXES);
    return true;
}

// The other axes become rows, so --columns picks from the last.
static bool flatten(struct array *array, struct error *error)
{
    const struct shape *shape = &array->schema.shape;
    uint64_t last = shape->rank ? shape->sizes[shape->rank - 1] : 1;
    if (!strcmp(array->format, "raw") && !array->options->shape.rank)
        return fail(
            error,
            "raw points need a shape; give --shape -1,3, or --shape -1,4 -c 0-2 if each has a fourth value");
    if (shape->rank == 2 || last == UNKNOWN_SIZE || !last)
        return true;
    TRY(array_reshape(array, &(struct shape){2, {UNKNOWN_SIZE, last}}, error));
    const char *columns = array->options->columns;
    return !columns || selection_parse(columns, &array->schema, &array->selection, error);
}

bool select_points(struct array *array, struct shape *shape, struct error *error)
{
    *shape = array->schema.shape;
    if (array->schema.is_complex)
        return fail(error, "complex numbers are not coordinates; save the points as real numbers");
    if (!array->schema.columns)
        TRY(flatten(array, error));
    else
        TRY(array->options->columns ? array_select_numeric(array, error)
                                    : choose_table_columns(array, error));
    if (array->selection.count == POINT_AXES)
        return true;
    if (array->options->columns)
        return fail(error, "--columns picks %" PRIu64 " columns; a point needs 3", array->selection.count);
    return fail(error, "cannot tell x, y and z in shape %s; pick three with --columns, or give --shape -1,3",
                shape_spell(shape).text);
}

void restore_shape(struct array *array, const struct shape *shape)
{
    struct shape restored = *shape;
    uint64_t count;
    if (shape->rank != 2 && shape_count(&array->schema.shape, &count) && shape_fit(&restored, count)) {
        array->schema.shape = restored;
        array_select_all(array);
    }
}

uint64_t count_points(const struct shape *shape)
{
    uint64_t points = 1;
    for (int axis = 0; axis + 1 < shape->rank; axis++)
        points *= shape->sizes[axis];
    return shape_unknown_axis(shape) < 0 ? points : UNKNOWN_SIZE;
}
