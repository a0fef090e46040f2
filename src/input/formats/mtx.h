// Matrix Market: mtx.c reads the header, mtx_entries.c parses the body, and mtx_place.c makes it an array.
#pragma once

#include "common/dtype.h"
#include "input/source.h"

enum symmetry { GENERAL, SYMMETRIC, SKEW_SYMMETRIC, HERMITIAN };

union value {
    double real;
    int64_t integer;
    uint64_t natural;
};

struct entry {
    uint64_t place; // in row-major order; the parts of a complex element have a place each
    union value value;
};

// The lines of one stretch of the body.
struct batch {
    struct span text;
    uint64_t line_count; // less blank lines and comments
    bool has_upper, has_lower;

    struct buffer items; // a coordinate file's entries and their mirror images, or an array file's values
    size_t item_count;
    size_t *bucket_ends; // entries are grouped by place >> bucket_shift, and otherwise keep their order
};

struct mtx {
    bool is_coordinate, is_pattern;
    enum symmetry symmetry;
    enum dtype dtype;
    unsigned parts; // 2 if complex
    uint64_t rows, columns;
    uint64_t line_count; // as declared

    struct span body;
    uint64_t first_line;
    struct batch *batches;
    size_t batch_count;
    unsigned bucket_shift;
};

// Fills the batches, and holds them against the header.
bool mtx_parse(struct mtx *matrix, unsigned threads, struct error *error);
void mtx_free(void *matrix);

// Element (j, i)'s `part`, given that of element (i, j).
static inline union value mtx_mirror(const struct mtx *matrix, union value value, unsigned part)
{
    if (matrix->symmetry != SKEW_SYMMETRIC && (matrix->symmetry != HERMITIAN || !part))
        return value;
    return matrix->dtype == DTYPE_F64 ? (union value){.real = 0 - value.real}
                                      : (union value){.natural = 0 - value.natural};
}

// The elements: a coordinate file's in row-major order, made as they are read, and an array file's in Fortran
// order. Takes the matrix over.
struct source *mtx_into_source(struct mtx *matrix, unsigned threads, struct error *error);
