#include "input/flatten.h"

#include "input/dense.h"

#define MISSING_INTEGER INT64_MIN

struct cells {
    struct buffer values, residues;
    uint64_t count;
};

static bool append_tile(void *context, const struct tile *tile, struct error *error)
{
    struct cells *cells = context;
    uint64_t total = cells->count + tile->region.lines * tile->region.width;
    TRY(buffer_reserve(&cells->values, total, sizeof(double), error));
    TRY(buffer_reserve(&cells->residues, total, sizeof(int16_t), error));
    for (size_t line = 0; line < tile->region.lines; line++)
        for (size_t offset = 0; offset < tile->region.width; offset++) {
            if (tile->spellings && tile->spellings[line * tile->stride + offset].data)
                return fail(error, "reshaping would round an integer past 64 bits; leave out --shape");
            struct number number = tile_number(tile, line, offset);
            ((double *)cells->values.data)[cells->count] = number.value;
            ((int16_t *)cells->residues.data)[cells->count++] = number.residue;
        }
    return true;
}

// Turns the values into int64 if the columns are integers; a cell that no one type holds exactly is an error.
static bool choose_type(const struct schema *schema, struct cells *cells, struct dense_layout *layout,
                        struct error *error)
{
    bool is_integer = true;
    for (uint64_t i = 0; i < schema->shape.sizes[1]; i++)
        is_integer &= !dtype_is_float(schema->columns[i].dtype);
    double *values = cells->values.data;
    const int16_t *residues = cells->residues.data;
    for (uint64_t i = 0; i < cells->count; i++) {
        int128 integer =
            isnan(values[i]) || !is_integer ? 0 : number_to_integer((struct number){values[i], residues[i]});
        if (is_integer ? integer <= MISSING_INTEGER || integer > INT64_MAX : residues[i] != 0)
            return fail(error, "neither int64 nor float64 holds all its cells exactly; leave out --shape");
        if (is_integer && isnan(values[i]))
            layout->fill_count = 1;
        if (is_integer)
            values[i] = double_from_bits((uint64_t)(isnan(values[i]) ? MISSING_INTEGER : (int64_t)integer));
    }
    layout->dtype = is_integer ? DTYPE_I64 : DTYPE_F64;
    layout->fills[0] = number_from_int64(MISSING_INTEGER);
    layout->shape = schema->shape;
    return true;
}

bool flatten_table(struct array *array, struct error *error)
{
    for (uint64_t i = 0; i < array->schema.shape.sizes[1]; i++)
        if (array->schema.columns[i].is_text)
            return fail(error, "a table with text columns cannot be reshaped; leave out --shape");
    struct cells cells = {};
    struct dense_layout layout = {};
    bool is_read = array_read_in_order(array, append_tile, &cells, error) &&
                   choose_type(&array->schema, &cells, &layout, error);
    buffer_free(&cells.residues);
    if (!is_read) {
        buffer_free(&cells.values);
        return false;
    }

    struct array table = *array;
    *array = (struct array){.file = table.file,
                            .name = table.name,
                            .format = table.format,
                            .options = table.options,
                            .file_source = table.file_source};
    memcpy(array->details, table.details, sizeof table.details);
    array_close(&table);
    TRY(array->source = source_from_allocation(cells.values.data, cells.count * sizeof(double), error));
    array_select(array, (struct selection){layout.shape.sizes[1], nullptr});
    return dense_open(array, &layout, error);
}
