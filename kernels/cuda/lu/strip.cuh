// Eliminates the columns of a strip that is narrow enough for its rows to stay in registers.
//
// The time from one pivot to the next decides the time of the whole factorisation, so little is left on that
// path. Rows never move: each only tracks its position. The next column is updated first, and the others
// once the offers for it have left. Entries shift left by one register a column, so that the loop stays
// rolled.
#pragma once

#include "cuda/lu/arithmetic.cuh"
#include "cuda/lu/exchange.cuh"

namespace lu
{

// Keeps the compiler from moving a load of shared memory to where its value is first used.
__device__ __forceinline__ double2 load_now(const double2 &shared)
{
    double2 pair;
    asm volatile("ld.volatile.shared.v2.f64 {%0, %1}, [%2];"
                 : "=d"(pair.x), "=d"(pair.y)
                 : "r"(static_cast<unsigned>(__cvta_generic_to_shared(&shared)))
                 : "memory");
    return pair;
}

template <int WIDTH>
__device__ __forceinline__ candidate head_of(offer<WIDTH> &shared)
{
    double2 pair = load_now(shared.pair(0));
    return {pair.x, __double2loint(pair.y), __double2hiint(pair.y)};
}

// A thread has DEPTH rows of WIDTH entries.
template <template <int> typename Exchange, int THREADS_, int DEPTH_, int WIDTH_>
struct strip_shape {
    static constexpr int THREADS = THREADS_, DEPTH = DEPTH_, WIDTH = WIDTH_;
    static constexpr int WARPS = THREADS / WARP, ROWS = THREADS * DEPTH;
    using exchange = Exchange<WIDTH>;

    // The row of its block that a thread has.
    __device__ static int row(int depth)
    {
        return depth * THREADS + threadIdx.x;
    }
};

template <typename Shape>
struct strip_memory {
    Shape::exchange exchange;
    offer<Shape::WIDTH> warp_offers[2][Shape::WARPS], zeros;
    offer<Shape::WIDTH> pivots[Shape::WIDTH];
    double columns[Shape::WIDTH][Shape::ROWS + 4]; // a row is only touched by the warp that has it
    int pivot_rows[PANEL], pivot_positions[PANEL];
};

template <typename Shape>
class strip
{
    static constexpr int DEPTH = Shape::DEPTH, WIDTH = Shape::WIDTH;

  public:
    // Takes the strip that starts at column `first` of the panel from memory.columns, and leaves its factors
    // there. A row whose position is NOWHERE has been a pivot row, and takes no part.
    __device__ __forceinline__ static void factor(strip_memory<Shape> &memory, int first,
                                                  int (&positions)[DEPTH])
    {
        strip(memory, first, positions).template eliminate<WIDTH>();
    }

  private:
    strip_memory<Shape> &memory;
    int (&positions)[DEPTH];
    int first, column, warp;
    double current[DEPTH];
    double later[DEPTH][WIDTH - 1]; // these still lack the term of `pivot`
    double multipliers[DEPTH];
    offer<WIDTH> *pivot; // of the column before

    __device__ __forceinline__ strip(strip_memory<Shape> &memory, int first, int (&positions)[DEPTH])
        : memory(memory), positions(positions), first(first), column(first),
          warp(__shfl_sync(ALL_LANES, warp_index(), 0)), pivot(&memory.zeros)
    {
#pragma unroll
        for (int d = 0; d < DEPTH; d++) {
            current[d] = positions[d] == NOWHERE ? 0 : memory.columns[0][Shape::row(d)];
            multipliers[d] = 0;
#pragma unroll
            for (int j = 1; j < WIDTH; j++)
                later[d][j - 1] = memory.columns[j][Shape::row(d)];
        }
    }

    // Eliminates the last LIVE columns, with less work for each as they run out.
    template <int LIVE>
    __device__ __forceinline__ void eliminate()
    {
        constexpr int LEFT = LIVE > 8 ? LIVE - 8 : 0;
#pragma unroll 1
        for (; column < first + WIDTH - LEFT; column++) {
            offer<WIDTH> *offers = memory.warp_offers[column & 1];
            int index = min(lane_index(), LIVE / 2);
            double2 above = {pivot->entries[max(2 * index - 1, 0)], pivot->entries[min(2 * index, LIVE - 1)]};
            make_offer<LIVE>(offers[warp]);
            __syncthreads();
            send_offer<LIVE>(offers, index, above);
            double next[DEPTH];
            catch_up<LIVE>(next);
            if (column > first)
                keep_pivot<LIVE>();
            apply_pivot(memory.exchange.receive(column), next);
        }
        if constexpr (LEFT > 0) {
            eliminate<LEFT>();
        } else {
            keep_pivot<LIVE>();
            __syncthreads();
            write_pivot_rows();
        }
    }

    // The warp's best row. Its multiplier goes in the last entry, which is spare.
    template <int LIVE>
    __device__ __forceinline__ void make_offer(offer<WIDTH> &to) const
    {
        int top = blockIdx.x * Shape::ROWS;
        candidate best = {current[0], positions[0], top + Shape::row(0)};
#pragma unroll
        for (int d = 1; d < DEPTH; d++) {
            candidate other = {current[d], positions[d], top + Shape::row(d)};
            if (beats(other, best))
                best = other;
        }
        auto write = [&](int lane) {
            if (lane != lane_index())
                return;
            to.head = best;
#pragma unroll
            for (int d = 0; d < DEPTH; d++)
                if (DEPTH == 1 || best.row == top + Shape::row(d)) {
#pragma unroll
                    for (int j = 0; j < LIVE - 1; j++)
                        to.entries[j] = later[d][j];
                    to.entries[LIVE - 1] = multipliers[d];
                }
        };
        with_best(best, lane_index(), write);
    }

    // Gives the block's best row the term that it lacks, and sends it. This lane has the pair at `index`.
    template <int LIVE>
    __device__ __forceinline__ void send_offer(offer<WIDTH> *offers, int index, double2 above) const
    {
        double2 pair;
        double multiplier;
        unsigned own = threadIdx.x % Shape::WARPS;
        with_best(head_of(offers[own]), own, [&](int best) {
            pair = load_now(offers[best].pair(index));
            multiplier = load_now(offers[best].pair(LIVE / 2)).y;
        });
        if (index > 0)
            pair = {fma(-multiplier, above.x, pair.x), fma(-multiplier, above.y, pair.y)};
        memory.exchange.template send<Shape::WARPS>(column, pair, LIVE / 2 + 1, warp);
    }

    template <int LIVE>
    __device__ __forceinline__ void catch_up(double (&next)[DEPTH])
    {
#pragma unroll
        for (int j = 0; j < LIVE; j += 2) {
            double2 above = pair_at(&pivot->entries[j]);
#pragma unroll
            for (int d = 0; d < DEPTH; d++) {
                if (j)
                    later[d][j - 2] = fma(-multipliers[d], above.x, later[d][j - 1]);
                (j ? later[d][j - 1] : next[d]) = fma(-multipliers[d], above.y, later[d][j]);
            }
        }
    }

    __device__ __forceinline__ void apply_pivot(offer<WIDTH> *offers, const double (&next)[DEPTH])
    {
        unsigned own = threadIdx.x % Shape::exchange::ARRIVALS;
        candidate head;
        double above;
        with_best(head_of(offers[own]), own, [&](int best) {
            pivot = &offers[best];
            head = head_of(*pivot);
            above = load_now(pivot->pair(1)).x;
        });
        divisor by = divisor::of(head.value);

        bool quick = true;
#pragma unroll
        for (int d = 0; d < DEPTH; d++) {
            multipliers[d] = by.quick_quotient(current[d]);
            quick &= by.divides_quickly(current[d]);
            int position = positions[d];
            positions[d] = position == head.position ? NOWHERE
                           : position == column      ? head.position
                                                     : position;
        }
        if (__builtin_expect(!quick, false)) {
#pragma unroll
            for (int d = 0; d < DEPTH; d++)
                multipliers[d] = by.value == 0 ? current[d] : current[d] / by.value;
        }
#pragma unroll
        for (int d = 0; d < DEPTH; d++) {
            current[d] = positions[d] == NOWHERE ? 0 : fma(-multipliers[d], above, next[d]);
            memory.columns[column - first][Shape::row(d)] = multipliers[d];
        }
    }

    // The box of the column before will soon be filled again.
    template <int LIVE>
    __device__ __forceinline__ void keep_pivot() const
    {
        if (warp == Shape::WARPS - 1 && lane_index() <= LIVE / 2)
            memory.pivots[column - 1 - first].pair(lane_index()) = pivot->pair(lane_index());
    }

    // From its diagonal entry on, a pivot row is a row of U.
    __device__ __forceinline__ void write_pivot_rows() const
    {
        int lane = lane_index();
        candidate head = memory.pivots[lane % WIDTH].head;
        if (threadIdx.x < WIDTH) {
            memory.pivot_rows[first + lane] = head.row;
            memory.pivot_positions[first + lane] = head.position;
        }
        unsigned row = head.row - blockIdx.x * Shape::ROWS;
        bool is_here = lane < WIDTH && row < Shape::ROWS && row % Shape::THREADS / WARP == warp;
        for (unsigned here = __ballot_sync(ALL_LANES, is_here); here; here &= here - 1) {
            int k = __ffs(here) - 1, kth_row = __shfl_sync(ALL_LANES, row, k);
            if (lane < WIDTH && k + lane < WIDTH)
                memory.columns[k + lane][kth_row] =
                    lane ? memory.pivots[k].entries[lane - 1] : memory.pivots[k].head.value;
        }
        __syncwarp();
    }
};

} // namespace lu
