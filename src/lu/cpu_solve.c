// The rows are cut into bands, and the right-hand sides into groups. A thread takes one band of one group,
// and gives it the terms of each band before it as soon as that is solved.
#include "lu/cpu_solve.h"

#include "base/parallel.h"
#include "lu/team.h"

// A vector's bands are low, because the last two steps of each wait for the band before.
#define VECTOR_BAND (3 * STRIP)
#define MATRIX_BAND (8 * STRIP)
#define WIDEST_GROUP (8 * STRIP)

struct range {
    size_t first, count;
};

struct sweep {
    const struct matrix *a;
    struct triangle triangle;
    size_t band, bands, group, groups;
    double *vector;
    const struct matrix *x, *b;
    // Gives `rows` the terms of `known`, or solves them if that is the same range.
    void (*step)(const struct sweep *sweep, struct range rows, struct range known, struct range columns);

    _Atomic size_t *solved; // bands of each group
    struct beacon *beacon;
};

static struct range piece_of(size_t size, size_t step, size_t index)
{
    return (struct range){index * step, smaller(step, round_up(size, STRIP) - index * step)};
}

static struct range band_in_turn(const struct sweep *sweep, size_t turn)
{
    return piece_of(sweep->a->rows, sweep->band,
                    triangle_descends(sweep->triangle) ? sweep->bands - 1 - turn : turn);
}

static size_t square_in_turn(const struct sweep *sweep, struct range range, size_t done)
{
    return range.first + (triangle_descends(sweep->triangle) ? range.count - STRIP - done : done);
}

static const double *square_at(const struct sweep *sweep, size_t row, size_t k)
{
    return sweep->triangle.transposed ? matrix_at(sweep->a, k, row) : matrix_at(sweep->a, row, k);
}

static void step_vector(const struct sweep *sweep, struct range rows, struct range known, struct range)
{
    const struct lu_scan_kernels *kernels = lu_scan_kernels();
    struct triangle triangle = sweep->triangle;
    double *x = sweep->vector;
    for (size_t j = 0; j < known.count; j += STRIP) {
        size_t k = square_in_turn(sweep, known, j);
        for (size_t i = rows.first == known.first ? j : 0; i < rows.count; i += STRIP) {
            size_t row = square_in_turn(sweep, rows, i);
            const double *square = square_at(sweep, row, k);
            if (row == k)
                kernels->solve_square(x + row, square, triangle);
            else
                kernels->subtract_square(x + row, square, x + k, triangle,
                                         square_at(sweep, row, k < row ? k + STRIP : k - STRIP));
        }
    }
}

static void step_matrix(const struct sweep *sweep, struct range rows, struct range known,
                        struct range columns)
{
    struct corner a = matrix_corner(sweep->a, rows.first, known.first);
    struct corner b = matrix_corner(sweep->b, rows.first, columns.first);
    struct corner x = matrix_corner(sweep->x, known.first, columns.first);
    if (b.data == x.data)
        lu_update_kernels()->solve_triangle(x, a, rows.count, columns.count, sweep->triangle.upper);
    else
        lu_update_kernels()->subtract_product(b, a, x, rows.count, columns.count, known.count,
                                              sweep->triangle.upper);
}

static void wait_for_band(const struct sweep *sweep, size_t group, size_t turn)
{
    while (sweep->solved[group] <= turn) {
        unsigned seen = sweep->beacon->flashes;
        if (sweep->solved[group] <= turn)
            beacon_wait(sweep->beacon, seen);
    }
}

static void solve_band(const void *context, size_t index)
{
    const struct sweep *sweep = context;
    size_t turn = index / sweep->groups;
    size_t group = index % sweep->groups;
    struct range rows = band_in_turn(sweep, turn);
    struct range columns = piece_of(sweep->b ? sweep->b->columns : 1, sweep->group, group);
    for (size_t earlier = 0; earlier < turn; earlier++) {
        wait_for_band(sweep, group, earlier);
        sweep->step(sweep, rows, band_in_turn(sweep, earlier), columns);
    }
    sweep->step(sweep, rows, rows, columns);
    sweep->solved[group]++;
    beacon_flash(sweep->beacon);
}

static unsigned useful_threads(const struct sweep *sweep, unsigned threads)
{
    double passes = sweep->b ? (double)sweep->b->columns / 8 + 2 : 1;
    return threads_worth(passes * (double)sweep->a->rows * (double)sweep->a->rows, threads);
}

static void run_sweep(struct sweep sweep, unsigned threads)
{
    _Atomic size_t solved[MAX_THREADS] = {};
    struct beacon beacon = BEACON_INITIALIZER;
    sweep.solved = solved;
    sweep.beacon = &beacon;
    team_share(useful_threads(&sweep, threads), sweep.bands * sweep.groups, solve_band, &sweep);
}

void cpu_substitute_vector(const struct matrix *factors, struct triangle triangle, double *x,
                           unsigned threads)
{
    run_sweep((struct sweep){.a = factors,
                             .triangle = triangle,
                             .band = VECTOR_BAND,
                             .bands = divide_up(factors->rows, VECTOR_BAND),
                             .group = STRIP,
                             .groups = 1,
                             .vector = x,
                             .step = step_vector},
              threads);
}

static struct sweep plan_matrix_sweep(const struct matrix *a, const struct matrix *x, const struct matrix *b,
                                      bool upper, unsigned threads)
{
    // With a group for each thread, none waits.
    size_t group = smaller(round_up(divide_up(b->columns, threads), STRIP), WIDEST_GROUP);
    group = larger(group, round_up(divide_up(b->columns, MAX_THREADS), STRIP));
    return (struct sweep){.a = a,
                          .triangle = {.upper = upper},
                          .band = MATRIX_BAND,
                          .bands = divide_up(a->rows, MATRIX_BAND),
                          .group = group,
                          .groups = divide_up(b->columns, group),
                          .x = x,
                          .b = b,
                          .step = step_matrix};
}

void cpu_substitute(const struct matrix *factors, bool upper, const struct matrix *x, unsigned threads)
{
    run_sweep(plan_matrix_sweep(factors, x, x, upper, threads), threads);
}

static void multiply_band(const void *context, size_t index)
{
    const struct sweep *sweep = context;
    struct range rows = band_in_turn(sweep, index / sweep->groups);
    struct range columns = piece_of(sweep->b->columns, sweep->group, index % sweep->groups);
    for (size_t turn = 0; turn < sweep->bands; turn++)
        step_matrix(sweep, rows, band_in_turn(sweep, turn), columns);
}

void cpu_subtract_product(const struct matrix *b, const struct matrix *a, const struct matrix *x,
                          unsigned threads)
{
    struct sweep sweep = plan_matrix_sweep(a, x, b, false, threads);
    team_share(useful_threads(&sweep, threads), sweep.bands * sweep.groups, multiply_band, &sweep);
}
