// Factors an array on the engine that suits it, and says how far the result can be trusted.
#pragma once

#include "lu/backend.h"
#include "lu/determinant.h"
#include "lu/residual.h"
#include "lu/sides.h"

#define LARGEST_TRUSTED_RESIDUAL 0x1p-26
#define SMALLEST_TRUSTED_RCOND 0x1p-52
#define LARGEST_UNCHECKED_GROWTH 0x1p20

enum lu_status { LU_OK, LU_SINGULAR, LU_INACCURATE, LU_ILL_CONDITIONED };

struct lu_request {
    const char *sides; // the file, or nullptr
    bool checks, keeps_factors;
};

struct lu {
    size_t n;
    enum lu_status status;
    struct determinant determinant;
    double rcond;
    double growth;   // NaN for a matrix of zeros
    double residual; // NaN if there is none
    int32_t *pivots;
    int64_t *order;               // of A's rows in L·U
    const struct matrix *factors; // nullptr unless they were needed
    struct sides sides;
    struct matrix x; // plain; none for a singular matrix

    // The rest is private.
    struct lu_request request;
    const struct array *array;
    const struct engine *engine;
    const struct backend *backend;
    void *state;
    struct matrix_summary summary;
    double *vector;
};

// The array has not been started. The caller frees the result, even on failure.
bool lu_run(struct lu *lu, struct array *array, struct lu_request request, const struct engine *engine,
            struct error *error);
void lu_free(struct lu *lu);
