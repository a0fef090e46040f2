// Substitution and residuals. A triangle is one launch: each thread block has a band of rows, and takes the
// unknowns of the bands before it as they appear.
#include "cuda/lu/arithmetic.cuh"

namespace lu
{
namespace
{

constexpr int BAND = 2 * WARP;
constexpr int THREADS = 256, WARPS = THREADS / WARP;
constexpr uint64_t PENDING = UINT64_MAX; // a NaN that stands for an unknown still to come

// A system with its rows and columns in the order of solving, which makes every triangle a lower one.
struct equations {
    const double *origin;
    ptrdiff_t row_step, column_step;
    double scale;
    bool backward, unit_diagonal;
    int n;
    size_t count;
    double *sides, *unknowns;
    unsigned *tickets;

    __device__ double entry(int i, int k) const
    {
        return i < n && k < n ? __ldg(origin + i * row_step + k * column_step) : 0;
    }

    __device__ size_t place(int i, size_t side) const
    {
        return (backward ? n - 1 - i : i) * count + side;
    }
};

// A lane has two rows, and a warp SIDES right-hand sides.
template <int SIDES>
class band
{
  public:
    struct memory {
        double square[BAND][BAND + 1];
        alignas(16) double known[BAND][WARPS * SIDES];
        unsigned ticket;
    };

    static size_t blocks(const equations &job)
    {
        return divide_up(job.n, BAND) * divide_up(job.count, WARPS * SIDES);
    }

    // Bands are handed out as blocks start, so a block only ever waits for one that is running.
    __device__ __forceinline__ explicit band(const equations &job) : job(job), shared(shared_memory<memory>())
    {
        if (threadIdx.x == 0)
            shared.ticket = atomicAdd(job.tickets, 1);
        __syncthreads();
        unsigned groups = (job.count + WARPS * SIDES - 1) / (WARPS * SIDES);
        top = shared.ticket / groups * BAND;
        first_side = size_t{shared.ticket % groups} * WARPS * SIDES;
        for_each_value(
            [&](double &value, bool inside, size_t place) { value = inside ? job.sides[place] : 0; });
        fetch_square(0);
    }

    __device__ __forceinline__ void solve()
    {
        subtract_columns<true>(top);
        share_square();
        __syncthreads();
        if (!has_sides())
            return;
        solve_half<0>();
        solve_half<1>();
        for_each_value([&](double value, bool inside, size_t place) {
            if (inside)
                *static_cast<volatile double *>(&job.unknowns[place]) = isnan(value) ? NAN : value;
        });
    }

    __device__ __forceinline__ void take_residual()
    {
        subtract_columns<false>(job.n);
        for_each_value([&](double value, bool inside, size_t place) {
            if (inside)
                job.sides[place] = value;
        });
    }

  private:
    static constexpr int FETCHED = BAND * BAND / THREADS, AWAITED = BAND * WARPS * SIDES / THREADS;

    const equations &job;
    memory &shared;
    int top;
    size_t first_side;
    double values[2][SIDES];
    double fetched[FETCHED];
    divisor diagonal[2];

    __device__ bool has_sides() const
    {
        return first_side + warp_index() * SIDES < job.count;
    }

    template <typename Visit>
    __device__ __forceinline__ void for_each_value(Visit visit)
    {
#pragma unroll
        for (int half = 0; half < 2; half++)
#pragma unroll
            for (int s = 0; s < SIDES; s++) {
                int i = top + half * WARP + lane_index();
                size_t side = first_side + warp_index() * SIDES + s;
                visit(values[half][s], i < job.n && side < job.count, job.place(i, side));
            }
    }

    // Calls visit(register, row, column) so that a warp's entries are neighbours in memory.
    template <typename Visit>
    __device__ __forceinline__ void for_each_fetched(Visit visit)
    {
        bool along_rows = job.column_step == 1 || job.column_step == -1;
#pragma unroll
        for (int pass = 0; pass < FETCHED; pass++) {
            int slow = pass * (THREADS / BAND) + threadIdx.x / BAND, fast = threadIdx.x % BAND;
            visit(fetched[pass], along_rows ? slow : fast, along_rows ? fast : slow);
        }
    }

    __device__ __forceinline__ void fetch_square(int left)
    {
        for_each_fetched([&](double &entry, int i, int k) { entry = job.entry(top + i, left + k); });
    }

    __device__ __forceinline__ void share_square()
    {
        for_each_fetched([&](double entry, int i, int k) { shared.square[i][k] = entry * job.scale; });
    }

    template <bool WAITS>
    __device__ __forceinline__ void share_unknowns(int left)
    {
        int s = threadIdx.x % (WARPS * SIDES), first = threadIdx.x / (WARPS * SIDES);
        double unknowns[AWAITED];
        bool pending;
        do {
            pending = false;
#pragma unroll
            for (int pass = 0; pass < AWAITED; pass++) {
                int k = left + first + pass * (BAND / AWAITED);
                const volatile double *unknown = &job.unknowns[job.place(k, first_side + s)];
                unknowns[pass] = k < job.n && first_side + s < job.count ? *unknown : 0;
                pending |= double_bits(unknowns[pass]) == PENDING;
            }
        } while (WAITS && pending);
#pragma unroll
        for (int pass = 0; pass < AWAITED; pass++)
            shared.known[first + pass * (BAND / AWAITED)][s] = unknowns[pass];
    }

    // Leaves the square at `end` fetched.
    template <bool WAITS>
    __device__ __forceinline__ void subtract_columns(int end)
    {
#pragma unroll
        for (int half = 0; half < 2; half++) {
            int i = top + half * WARP + lane_index();
            diagonal[half] = divisor::of(i < job.n ? job.entry(i, i) * job.scale : 1);
        }
        for (int left = 0; left < end; left += BAND) {
            share_square();
            fetch_square(left + BAND);
            share_unknowns<WAITS>(left);
            __syncthreads();
            if (has_sides()) {
#pragma unroll 16
                for (int k = 0; k < BAND; k++)
#pragma unroll
                    for (int half = 0; half < 2; half++)
#pragma unroll
                        for (int s = 0; s < SIDES; s++)
                            values[half][s] = fma(-shared.square[half * WARP + lane_index()][k],
                                                  shared.known[k][warp_index() * SIDES + s], values[half][s]);
            }
            __syncthreads();
        }
    }

    template <int HALF>
    __device__ __forceinline__ void solve_half()
    {
#pragma unroll 4
        for (int lane = 0; lane < WARP; lane++) {
            double solved[SIDES], own[SIDES];
#pragma unroll
            for (int s = 0; s < SIDES; s++)
                solved[s] = own[s] = lane == lane_index() ? values[HALF][s] : 0;
            if (!job.unit_diagonal)
                diagonal[HALF].divide(own, solved);
            int k = HALF * WARP + lane;
#pragma unroll
            for (int s = 0; s < SIDES; s++) {
                double unknown = __shfl_sync(ALL_LANES, solved[s], lane);
#pragma unroll
                for (int half = HALF; half < 2; half++) {
                    int i = half * WARP + lane_index();
                    double updated = fma(-shared.square[i][k], unknown, values[half][s]);
                    values[half][s] = i > k ? updated : i == k ? unknown : values[half][s];
                }
            }
        }
    }
};

template <int SIDES, bool RESIDUAL>
__global__ void __launch_bounds__(THREADS, 2) band_kernel(const __grid_constant__ equations job)
{
    if constexpr (RESIDUAL)
        band<SIDES>(job).take_residual();
    else
        band<SIDES>(job).solve();
}

template <int SIDES, bool RESIDUAL>
bool run_bands(const gpu_lu &lu, const equations &job, error *error)
{
    CUDA_TRY(cudaMemsetAsync(job.tickets, 0, sizeof *job.tickets, lu.urgent), error);
    return launch(band_kernel<SIDES, RESIDUAL>, band<SIDES>::blocks(job), THREADS,
                  sizeof(typename band<SIDES>::memory), lu.urgent, error, job);
}

template <bool RESIDUAL>
bool run(const gpu_lu &lu, const equations &job, error *error)
{
    return job.count <= WARPS ? run_bands<1, RESIDUAL>(lu, job, error)
                              : run_bands<4, RESIDUAL>(lu, job, error);
}

equations plain_equations(const gpu_lu &lu, view matrix, size_t count)
{
    return {matrix.data,
            static_cast<ptrdiff_t>(matrix.stride),
            1,
            1,
            false,
            true,
            static_cast<int>(lu.n),
            count,
            lu.sides,
            lu.unknowns,
            static_cast<unsigned *>(lu.scratch)};
}

// The forward pass goes from lu.sides to lu.unknowns, and the backward pass returns.
bool solve_triangle(const gpu_lu &lu, bool backward, bool transposed, double scale, size_t count,
                    error *error)
{
    equations job = plain_equations(lu, lu.matrix, count);
    job.unit_diagonal = backward == transposed;
    job.scale = job.unit_diagonal ? 1 : scale;
    if (transposed)
        std::swap(job.row_step, job.column_step);
    if (backward) {
        job.backward = true;
        job.origin = lu.matrix.at(lu.n - 1, lu.n - 1);
        job.row_step = -job.row_step;
        job.column_step = -job.column_step;
        std::swap(job.sides, job.unknowns);
    }
    CUDA_TRY(cudaMemsetAsync(job.unknowns, PENDING & 0xff, lu.n * count * sizeof(double), lu.urgent), error);
    return run<false>(lu, job, error);
}

bool upload_sides(const gpu_lu &lu, const double *sides, size_t count, error *error)
{
    if (count > lu.most_sides)
        return fail(error, "the GPU has no room for %zu right-hand sides; use --device cpu", count);
    return upload(lu, lu.sides, sides, lu.n * count, error);
}

} // namespace
} // namespace lu

bool gpu_lu_solve(gpu_lu *lu, bool transposed, double scale, double *sides, size_t count, error *error)
{
    if (!count)
        return true;
    TRY(lu::upload_sides(*lu, sides, count, error));
    TRY(lu::solve_triangle(*lu, false, transposed, scale, count, error));
    TRY(lu::solve_triangle(*lu, true, transposed, scale, count, error));
    return lu::download(*lu, sides, lu->sides, lu->n * count, error);
}

bool gpu_lu_residual(gpu_lu *lu, const double *x, double *sides, size_t count, error *error)
{
    if (!count)
        return true;
    TRY(lu::upload_sides(*lu, sides, count, error));
    TRY(lu::upload(*lu, lu->unknowns, x, lu->n * count, error));
    TRY(lu::run<true>(*lu, lu::plain_equations(*lu, lu->original, count), error));
    return lu::download(*lu, sides, lu->sides, lu->n * count, error);
}
