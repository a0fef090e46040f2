// Matrix Market: mtx.c reads the header, mtx_entries.c parses the body, mtx_sort.c orders the entries, and
// mtx_place.c makes them an array.
#pragma once

#include "common/dtype.h"
#include "input/source.h"
#include "input/sparse.h"

enum symmetry { GENERAL, SYMMETRIC, SKEW_SYMMETRIC, HERMITIAN };

// The lines of one stretch of the body.
struct batch {
    struct span text;
    uint64_t line_count; // less blank lines and comments
    bool has_upper, has_lower;

    struct buffer items; // a coordinate file's entries and their mirror images, or an array file's values
    size_t item_count;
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
    struct sparse sparse; // the parts of a complex element have a place each
};

// Fills the batches, and holds them against the header.
bool mtx_parse(struct mtx *matrix, unsigned threads, struct error *error);

// Moves a coordinate file's batches into `sparse`.
bool mtx_sort(struct mtx *matrix, unsigned threads, struct error *error);
void mtx_free(void *state);

// Element (j, i)'s `part`, given that of element (i, j).
static inline union stored_value mtx_mirror(const struct mtx *matrix, union stored_value value, unsigned part)
{
    if (matrix->symmetry != SKEW_SYMMETRIC && (matrix->symmetry != HERMITIAN || !part))
        return value;
    return matrix->dtype == DTYPE_F64 ? (union stored_value){.real = 0 - value.real}
                                      : (union stored_value){.natural = 0 - value.natural};
}

// The elements: a coordinate file's in row-major order, made as they are read, and an array file's in Fortran
// order. Takes the matrix over.
struct source *mtx_into_source(struct mtx *matrix, unsigned threads, struct error *error);
