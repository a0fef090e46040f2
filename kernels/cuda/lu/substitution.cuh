// Solves a triangle in one launch: each thread block has a band of rows, and takes the unknowns of the bands
// before it as they appear.
#pragma once

#include "cuda/lu/arithmetic.cuh"

namespace lu
{

constexpr uint64_t PENDING = UINT64_MAX; // a NaN that stands for an unknown still to come

// Rows and columns count in the order of solving, which makes every triangle a lower one.
struct triangle {
    const double *origin;
    ptrdiff_t row_step, column_step;
    double scale;
    bool unit_diagonal;
    int n;
    size_t count;
    double *sides, *unknowns; // the unknowns start as PENDING
    ptrdiff_t side_step;
    unsigned *tickets; // starts as 0

    __device__ double entry(int i, int k) const
    {
        return i < n && k < n ? __ldg(origin + i * row_step + k * column_step) : 0;
    }

    __device__ ptrdiff_t place(int i, size_t side) const
    {
        return i * side_step + side;
    }
};

// A lane has two rows, and a warp SIDES right-hand sides.
template <int SIDES>
class band
{
  public:
    static constexpr int BAND = 2 * WARP;
    static constexpr int THREADS = 256, WARPS = THREADS / WARP;

    struct memory {
        double square[BAND][BAND + 1];
        alignas(16) double known[BAND][WARPS * SIDES];
        unsigned ticket;
    };

    static size_t blocks(const triangle &job)
    {
        return divide_up(job.n, BAND) * divide_up(job.count, WARPS * SIDES);
    }

    // Bands are handed out as blocks start, so a block only ever waits for one that is running.
    __device__ __forceinline__ explicit band(const triangle &job) : job(job), shared(shared_memory<memory>())
    {
        if (threadIdx.x == 0)
            shared.ticket = atomicAdd(job.tickets, 1);
        __syncthreads();
        unsigned groups = (job.count + WARPS * SIDES - 1) / (WARPS * SIDES);
        top = shared.ticket / groups * BAND;
        first_side = size_t{shared.ticket % groups} * WARPS * SIDES;
        for_each_value(
            [&](double &value, bool inside, ptrdiff_t place) { value = inside ? job.sides[place] : 0; });
        fetch_square(0);
    }

    __device__ __forceinline__ void solve()
    {
        subtract_known();
        share_square();
        __syncthreads();
        if (!has_sides())
            return;
        solve_half<0>();
        solve_half<1>();
        for_each_value([&](double value, bool inside, ptrdiff_t place) {
            if (inside)
                *static_cast<volatile double *>(&job.unknowns[place]) = isnan(value) ? NAN : value;
        });
    }

  private:
    static constexpr int FETCHED = BAND * BAND / THREADS, AWAITED = BAND * WARPS * SIDES / THREADS;

    const triangle &job;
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
        } while (pending);
#pragma unroll
        for (int pass = 0; pass < AWAITED; pass++)
            shared.known[first + pass * (BAND / AWAITED)][s] = unknowns[pass];
    }

    // Leaves the square on the diagonal fetched.
    __device__ __forceinline__ void subtract_known()
    {
#pragma unroll
        for (int half = 0; half < 2; half++) {
            int i = top + half * WARP + lane_index();
            diagonal[half] = divisor::of(i < job.n ? job.entry(i, i) * job.scale : 1);
        }
        for (int left = 0; left < top; left += BAND) {
            share_square();
            fetch_square(left + BAND);
            share_unknowns(left);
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

    // Leaves in each lane of this half the dividend of its unknown.
    template <int HALF, typename Divide>
    __device__ __forceinline__ void sweep(double (&sums)[2][SIDES], Divide divide) const
    {
#pragma unroll 8
        for (int lane = 0; lane < WARP; lane++)
#pragma unroll
            for (int s = 0; s < SIDES; s++) {
                double unknown = __shfl_sync(ALL_LANES, divide(sums[HALF][s]), lane);
#pragma unroll
                for (int half = HALF; half < 2; half++) {
                    double entry = shared.square[half * WARP + lane_index()][HALF * WARP + lane];
                    if (half > HALF || lane_index() > lane)
                        sums[half][s] = fma(-entry, unknown, sums[half][s]);
                }
            }
    }

    template <int HALF>
    __device__ __forceinline__ void solve_half()
    {
        if (job.unit_diagonal)
            return sweep<HALF>(values, [](double sum) { return sum; });
        // The quick way is tried first and checked afterwards, which keeps branches out of the chain.
        divisor by = diagonal[HALF];
        double tried[2][SIDES];
        memcpy(tried, values, sizeof tried);
        sweep<HALF>(tried, [&](double sum) { return by.quick_quotient(sum); });
        bool right = true;
        for (double sum : tried[HALF])
            right &= by.divides_quickly(sum);
        if (__all_sync(ALL_LANES, right))
            memcpy(values, tried, sizeof tried);
        else
            sweep<HALF>(values, [&](double sum) { return sum / by.value; });
        for (double &value : values[HALF])
            value /= by.value;
    }
};

} // namespace lu
