// Eliminates the columns of a strip that is narrow enough for its rows to stay in registers.
//
// The time from one pivot to the next decides the time of the whole factorisation, so little is left on that
// path. Rows never move: each only tracks its position. The next column is updated first, and the others
// while the offers for it travel. Entries shift left by one register a column, so that the loop stays rolled.
#pragma once

#include "cuda/lu/arithmetic.cuh"
#include "cuda/lu/exchange.cuh"

namespace lu
{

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
    typename Shape::exchange exchange;
    offer<Shape::WIDTH> warp_offers[2][Shape::WARPS], zeros;
    double columns[Shape::WIDTH][Shape::ROWS + 4]; // a row is only touched by the warp that has it
    int pivot_rows[WIDEST_PANEL], pivot_positions[WIDEST_PANEL];
};

template <typename Shape>
class strip
{
    static constexpr int DEPTH = Shape::DEPTH, WIDTH = Shape::WIDTH;

  public:
    // Takes the strip that starts at column `first` of the panel from memory.columns, and leaves its factors
    // there. A row whose position is NOWHERE has been a pivot row, and is left alone.
    __device__ __forceinline__ static void factor(strip_memory<Shape> &memory, int first,
                                                  int (&positions)[DEPTH])
    {
        strip(memory, first, positions).template eliminate<WIDTH>();
    }

  private:
    strip_memory<Shape> &memory;
    int (&positions)[DEPTH];
    int first, column;
    double current[DEPTH];
    double later[DEPTH][WIDTH - 1]; // these still lack the term of `pivot`
    double multipliers[DEPTH];
    offer<WIDTH> *pivot; // of the column before

    __device__ __forceinline__ strip(strip_memory<Shape> &memory, int first, int (&positions)[DEPTH])
        : memory(memory), positions(positions), first(first), column(first), pivot(&memory.zeros)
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
            make_offer<LIVE>(offers[warp_index()]);
            __syncthreads();
            send_offer<LIVE>(offers[best_offer(offers, Shape::WARPS)]);
            double next[DEPTH];
            catch_up<LIVE>(next);
            if (column > first)
                record_pivot();
            pivot = memory.exchange.receive(column);
            apply_pivot(next);
        }
        if constexpr (LEFT > 0)
            eliminate<LEFT>();
        else
            record_pivot();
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
        bool wins = best_lane(best) == lane_index();
        if (wins)
            to.head = best;
#pragma unroll
        for (int d = 0; d < DEPTH; d++)
            if (wins && best.row == top + Shape::row(d)) {
#pragma unroll
                for (int j = 0; j < LIVE - 1; j++)
                    to.entries[j] = later[d][j];
                to.entries[LIVE - 1] = multipliers[d];
            }
    }

    // Gives the block's best row the term that it lacks, and sends it.
    template <int LIVE>
    __device__ __forceinline__ void send_offer(offer<WIDTH> &best) const
    {
        int index = min(lane_index(), LIVE / 2);
        double2 pair = best.pair(index);
        double multiplier = best.entries[LIVE - 1];
        double2 above = {pivot->entries[max(2 * index - 1, 0)], pivot->entries[min(2 * index, LIVE - 1)]};
        if (index > 0)
            pair = {fma(-multiplier, above.x, pair.x), fma(-multiplier, above.y, pair.y)};
        memory.exchange.template send<Shape::WARPS>(column, pair, LIVE / 2 + 1);
    }

    template <int LIVE>
    __device__ __forceinline__ void catch_up(double (&next)[DEPTH])
    {
#pragma unroll
        for (int j = 0; j < LIVE - 1; j++) {
            double above = pivot->entries[j + 1];
#pragma unroll
            for (int d = 0; d < DEPTH; d++)
                (j ? later[d][j - 1] : next[d]) = fma(-multipliers[d], above, later[d][j]);
        }
    }

    __device__ __forceinline__ void apply_pivot(const double (&next)[DEPTH])
    {
        candidate head = pivot->head;
        double above = pivot->entries[0];
        divisor::of(head.value).divide(current, multipliers);
#pragma unroll
        for (int d = 0; d < DEPTH; d++) {
            int position = positions[d];
            positions[d] = position == head.position ? NOWHERE
                           : position == column      ? head.position
                                                     : position;
            current[d] = positions[d] == NOWHERE ? 0 : fma(-multipliers[d], above, next[d]);
            if (positions[d] != NOWHERE)
                memory.columns[column - first][Shape::row(d)] = multipliers[d];
        }
    }

    // The pivot row of the column before is a row of U from that column on.
    __device__ __forceinline__ void record_pivot() const
    {
        candidate head = pivot->head;
        unsigned row = head.row - blockIdx.x * Shape::ROWS;
        int j = column - 1 - first + lane_index();
        if (row < Shape::ROWS && row % Shape::THREADS / WARP == warp_index() && j < WIDTH)
            memory.columns[j][row] = lane_index() ? pivot->entries[lane_index() - 1] : head.value;
        if (threadIdx.x == Shape::THREADS - 1) {
            memory.pivot_rows[column - 1] = head.row;
            memory.pivot_positions[column - 1] = head.position;
        }
    }
};

} // namespace lu
