// What an array is: type, shape and columns.
#pragma once

#include "common/dtype.h"
#include "input/source.h"

#define MAX_AXES 64

struct shape {
    int rank;
    uint64_t sizes[MAX_AXES];
};

struct column {
    char *name;       // nullptr if the file gives none
    enum dtype dtype; // a text table's is DTYPE_I64 if it holds nothing but integers, else DTYPE_F64
    bool is_text;
    uint32_t unit; // a checksum of what a second line of the header says; 0 if nothing
};

// Two things may be unsettled until the array has been read: the first axis is UNKNOWN_SIZE, and a text
// table's column turns from DTYPE_I64 to DTYPE_F64.
struct schema {
    enum dtype dtype; // DTYPE_F64 for a table
    bool is_complex;  // read as reals with a last axis of 2, which `shape` includes
    struct shape shape;
    struct column *columns; // a table has shape.sizes[1] of them; nullptr for any other array
};

// Positions of columns, in the order asked for.
struct selection {
    uint64_t count;
    uint64_t *positions; // nullptr if they are 0 … count-1
};

const char *dtype_name(enum dtype dtype);
bool dtype_parse(const char *name, enum dtype *dtype, struct error *error);

// The type that arrays of two types are said to have when joined. Tiles keep their own, so no value is
// rounded to it.
enum dtype dtype_common(enum dtype low, enum dtype high);

// The first axis, and the product of the others.
uint64_t shape_rows(const struct shape *shape);
uint64_t shape_columns(const struct shape *shape);

// False if the product overflows.
bool shape_count(const struct shape *shape, uint64_t *count);
// Gives the UNKNOWN_SIZE axis, if any, the size that makes `count` elements. False if no size does.
bool shape_fit(struct shape *shape, uint64_t count);
int shape_unknown_axis(const struct shape *shape); // or -1
bool shape_equal(const struct shape *a, const struct shape *b);

// The index, a number an axis, of the element at a row and a column.
void shape_index(const struct shape *shape, uint64_t row, uint64_t column, uint64_t *index);

// For messages: "512,2048", cut short if need be.
struct shape_text {
    char text[128];
};
struct shape_text shape_spell(const struct shape *shape);

// "table", or the type's name.
const char *schema_type_name(const struct schema *schema);
enum dtype schema_column_dtype(const struct schema *schema, uint64_t position);
// Free the copy even on failure.
bool schema_copy(const struct schema *schema, struct schema *copy, struct error *error);
void schema_free(struct schema *schema);

// Parses a list of names, positions and ranges, such as "x,y" or "0,4-7". The caller frees `positions`.
bool selection_parse(const char *list, const struct schema *schema, struct selection *selection,
                     struct error *error);

static inline uint64_t selection_position(const struct selection *selection, uint64_t column)
{
    return selection->positions ? selection->positions[column] : column;
}
