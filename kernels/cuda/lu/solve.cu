// Solutions and residuals.
#include <algorithm>

#include "cuda/lu/substitution.cuh"

namespace lu
{
namespace
{

constexpr size_t FEW_SIDES = band<1>::WARPS;
constexpr int SLAB = 512; // with many sides, rows that are solved between two updates of the others

// Right-hand sides on the card, and as much room for their unknowns.
struct sides {
    view known, unknown;
    size_t count;
    bool padded; // as the update needs them
};

struct pass {
    bool backward, transposed;
    double scale;
};

template <int SIDES>
__global__ void __launch_bounds__(band<SIDES>::THREADS, 2)
    triangle_kernel(const __grid_constant__ triangle job)
{
    band<SIDES>(job).solve();
}

template <int SIDES>
bool run(const gpu_lu &lu, const triangle &job, error *error)
{
    CUDA_TRY(cudaMemsetAsync(job.tickets, 0, sizeof *job.tickets, lu.urgent), error);
    return launch(triangle_kernel<SIDES>, band<SIDES>::blocks(job), band<SIDES>::THREADS,
                  sizeof(typename band<SIDES>::memory), lu.urgent, error, job);
}

bool solve_triangle(const gpu_lu &lu, pass pass, range rows, const sides &sides, error *error)
{
    rows.end = smaller(rows.end, lu.n);
    int start = pass.backward ? rows.end - 1 : rows.first;
    ptrdiff_t across = pass.backward ? -1 : 1, down = across * lu.matrix.stride;
    triangle job = {};
    job.origin = lu.matrix.at(start, start);
    job.row_step = pass.transposed ? across : down;
    job.column_step = pass.transposed ? down : across;
    job.unit_diagonal = pass.backward == pass.transposed;
    job.scale = job.unit_diagonal ? 1 : pass.scale;
    job.n = rows.size();
    job.count = sides.count;
    job.sides = sides.known.at(start, 0);
    job.unknowns = sides.unknown.at(start, 0);
    job.side_step = across * sides.known.stride;
    job.tickets = static_cast<unsigned *>(lu.scratch);
    return sides.count <= FEW_SIDES ? run<1>(lu, job, error) : run<4>(lu, job, error);
}

bool take_pass(const gpu_lu &lu, pass pass, const sides &sides, error *error)
{
    int columns = sides.known.stride;
    CUDA_TRY(cudaMemsetAsync(sides.unknown.data, PENDING & 0xff, lu.n * columns * sizeof(double), lu.urgent),
             error);
    if (!sides.padded)
        return solve_triangle(lu, pass, {0, lu.order}, sides, error);
    int slabs = divide_up(lu.order, SLAB);
    for (int turn = 0; turn < slabs; turn++) {
        int first = (pass.backward ? slabs - 1 - turn : turn) * SLAB;
        range slab = {first, std::min(first + SLAB, lu.order)};
        range later = pass.backward ? range{0, first} : range{slab.end, lu.order};
        TRY(solve_triangle(lu, pass, slab, sides, error));
        product terms = {sides.known.from(later.first, 0),
                         lu.matrix.from(later.first, first),
                         sides.unknown.from(first, 0),
                         later.size(),
                         columns,
                         slab.size(),
                         pass.backward};
        TRY(subtract(lu, terms, lu.urgent, error));
    }
    return true;
}

// Copies between the host and the card are slow for short rows with gaps, so the card pads and unpads.
bool restride(const gpu_lu &lu, view to, view from, size_t count, error *error)
{
    tile columns = {{false, 0, 0, lu.n, count}, DTYPE_F64, from.stride, from.data, nullptr, nullptr};
    return put_tile(columns, to, lu.urgent, error);
}

bool upload(const gpu_lu &lu, view to, const double *host, size_t count, error *error)
{
    CUDA_TRY(
        cudaMemcpyAsync(lu.unpadded, host, lu.n * count * sizeof(double), cudaMemcpyHostToDevice, lu.urgent),
        error);
    return restride(lu, to, {lu.unpadded, count}, count, error);
}

bool put_sides(const gpu_lu &lu, const double *host, size_t count, bool padded, sides *put, error *error)
{
    size_t stride = round_up(count, padded ? GRAIN : 1);
    if (stride > lu.side_columns)
        return fail(error, "the GPU has no room for %zu right-hand sides; use --device cpu", count);
    *put = {{lu.sides, stride}, {lu.unknowns, stride}, count, padded};
    if (padded)
        for (double *columns : {lu.sides, lu.unknowns})
            CUDA_TRY(cudaMemsetAsync(columns, 0, lu.order * stride * sizeof(double), lu.urgent), error);
    return upload(lu, put->known, host, count, error);
}

bool get_sides(const gpu_lu &lu, double *host, const sides &sides, error *error)
{
    TRY(restride(lu, {lu.unpadded, sides.count}, sides.known, sides.count, error));
    return download(lu, host, lu.unpadded, lu.n * sides.count, error);
}

} // namespace
} // namespace lu

bool gpu_lu_solve(gpu_lu *lu, bool transposed, double scale, double *sides, size_t count, error *error)
{
    if (!count)
        return true;
    lu::sides forward;
    TRY(lu::put_sides(*lu, sides, count, count > lu::FEW_SIDES && !transposed && scale == 1, &forward,
                      error));
    lu::sides backward = forward;
    std::swap(backward.known, backward.unknown);
    TRY(lu::take_pass(*lu, {false, transposed, scale}, forward, error));
    TRY(lu::take_pass(*lu, {true, transposed, scale}, backward, error));
    return lu::get_sides(*lu, sides, forward, error);
}

bool gpu_lu_residual(gpu_lu *lu, const double *x, double *sides, size_t count, error *error)
{
    if (!count)
        return true;
    lu::sides put;
    TRY(lu::put_sides(*lu, sides, count, true, &put, error));
    TRY(lu::upload(*lu, put.unknown, x, count, error));
    lu::product terms = {put.known, lu->original, put.unknown, lu->order, static_cast<int>(put.known.stride),
                         lu->order, false};
    TRY(lu::subtract(*lu, terms, lu->urgent, error));
    return lu::get_sides(*lu, sides, put, error);
}
