// LU factorisation of a matrix that stays on the card. Call gpu_start first.
#pragma once

#include "base/error.h"
#include "common/tile.h"

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st;
struct gpu_lu;

// Room for an n by n matrix, n > 0, and one right-hand side. If `sides` is not 0, room for so many, and for
// the copy that residuals need. nullptr on failure.
struct gpu_lu *gpu_lu_create(size_t n, size_t sides, struct error *error);
void gpu_lu_free(struct gpu_lu *lu); // takes nullptr

// Queues the conversion of a tile that is on the card into its place; the matrix starts as zeros. `stream`
// must be waited for before any call below.
bool gpu_lu_put_tile(struct gpu_lu *lu, const struct tile *tile, struct CUstream_st *stream,
                     struct error *error);
// The same for a tile in host memory, without residues; done on return. May be called side by side.
bool gpu_lu_put_host_tile(struct gpu_lu *lu, const struct tile *tile, struct error *error);

struct gpu_lu_survey {
    uint64_t first_non_finite; // row * n + column; UINT64_MAX if there is none
    double non_finite;         // that entry
    double largest;            // magnitude: in the whole matrix before factoring, and in U after
};

// Of the matrix, or of the factors once it is factored.
bool gpu_lu_survey(struct gpu_lu *lu, struct gpu_lu_survey *survey, struct error *error);

// The sums and probes of common/lu_order.h, n of each. Before factoring.
bool gpu_lu_column_norms(struct gpu_lu *lu, double scale, double *norms, double *probes, struct error *error);

// Told now and then, on the calling thread, how many columns are done.
struct gpu_lu_progress {
    void (*report)(void *context, size_t columns); // may be nullptr
    void *context;
};

// Fills `pivots` and `diagonal`, n entries each.
bool gpu_lu_factor(struct gpu_lu *lu, struct gpu_lu_progress progress, int32_t *pivots, double *diagonal,
                   struct error *error);

// Copies `count` rows of n entries to the host. May be called side by side.
bool gpu_lu_get_rows(struct gpu_lu *lu, size_t first, size_t count, double *rows, struct error *error);

// Overwrites `sides`, n rows of `count` in host memory, with the solution of L U X = B, or of U' L' X = B if
// `transposed`. The caller permutes. U's entries are multiplied by `scale` as they are read.
bool gpu_lu_solve(struct gpu_lu *lu, bool transposed, double scale, double *sides, size_t count,
                  struct error *error);

// sides -= A x, with A as it was before factoring. Both are n rows of `count` in host memory.
bool gpu_lu_residual(struct gpu_lu *lu, const double *x, double *sides, size_t count, struct error *error);

#ifdef __cplusplus
}
#endif
