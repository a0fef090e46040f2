// The arithmetic that the kernels share. All of it keeps the order of common/lu_order.h.
#pragma once

#include "cuda/lu/state.cuh"

namespace lu
{

__device__ inline double without_negative_zero(double value)
{
    return value + 0.0;
}

// A divisor with its reciprocal, which takes most of a division's time.
struct divisor {
    double value, reciprocal;

    __device__ static divisor of(double value)
    {
        return {value, __drcp_rn(value)};
    }

    __device__ static bool is_moderate(double number)
    {
        constexpr unsigned LOWEST = (1023 - 450) << 20, HIGHEST = (1023 + 450) << 20;
        return (__double2hiint(number) & 0x7fffffff) - LOWEST < HIGHEST - LOWEST;
    }

    // Correctly rounded. The first correction makes a quotient faithful, and by Markstein's theorem the
    // second then rounds it as a division would, if nothing leaves the normal range.
    template <int COUNT>
    __device__ void divide(const double (&dividends)[COUNT], double (&quotients)[COUNT]) const
    {
        bool moderate = is_moderate(value);
#pragma unroll
        for (int i = 0; i < COUNT; i++) {
            double quotient = dividends[i] * reciprocal;
            quotient = fma(fma(-value, quotient, dividends[i]), reciprocal, quotient);
            quotients[i] = fma(fma(-value, quotient, dividends[i]), reciprocal, quotient);
            moderate &= is_moderate(dividends[i]) | (dividends[i] == 0);
        }
        if (__builtin_expect(!moderate, false)) {
#pragma unroll
            for (int i = 0; i < COUNT; i++)
                quotients[i] = value == 0 ? dividends[i] : dividends[i] / value;
        }
    }
};

// Solves for one column in place; lower(i, k) is an entry of a unit lower triangle.
template <int SIZE, typename Lower>
__device__ __forceinline__ void substitute(double (&column)[SIZE], Lower lower)
{
#pragma unroll
    for (int k = 0; k < SIZE; k += 2) {
        column[k + 1] = fma(-lower(k + 1, k).x, column[k], column[k + 1]);
#pragma unroll
        for (int i = k + 2; i < SIZE; i++) {
            double2 multipliers = lower(i, k);
            column[i] = fma(-multipliers.y, column[k + 1], fma(-multipliers.x, column[k], column[i]));
        }
    }
}

// Entries of a matrix in the registers of one warp, laid out as the tensor cores want them: of each 8 by 8
// square a lane has two neighbours. They are held negated, since the tensor cores only add.
template <int ROWS, int COLUMNS>
class warp_tile
{
  public:
    // read(row, column) gives two neighbours.
    template <typename Read>
    __device__ __forceinline__ void load(Read read)
    {
#pragma unroll
        for (int i = 0; i < DOWN; i++)
#pragma unroll
            for (int j = 0; j < ACROSS; j++) {
                double2 pair = read(8 * i + group(), 8 * j + 2 * member());
                negated[i][j] = {-pair.x, -pair.y};
            }
    }

    // Calls write(row, column, two neighbours).
    template <typename Write>
    __device__ __forceinline__ void store(Write write) const
    {
#pragma unroll
        for (int i = 0; i < DOWN; i++)
#pragma unroll
            for (int j = 0; j < ACROSS; j++)
                write(8 * i + group(), 8 * j + 2 * member(), double2{-negated[i][j].x, -negated[i][j].y});
    }

    // Takes off left(row, k) * right(k, column) for ascending k.
    template <int DEPTH, typename Left, typename Right>
    __device__ __forceinline__ void subtract_product([[maybe_unused]] bool tensor_cores, Left left,
                                                     Right right)
    {
#if __CUDA_ARCH__ >= 800
        if (tensor_cores) {
#pragma unroll
            for (int k = 0; k < DEPTH; k += 4)
                add_four_terms(k, left, right);
            return;
        }
#endif
#pragma unroll 2
        for (int k = 0; k < DEPTH; k++)
            add_term(k, left, right);
    }

  private:
    static constexpr int DOWN = ROWS / 8, ACROSS = COLUMNS / 8;
    double2 negated[DOWN][ACROSS];

    __device__ static int group()
    {
        return lane_index() / 4;
    }

    __device__ static int member()
    {
        return lane_index() % 4;
    }

    template <typename Left, typename Right>
    __device__ __forceinline__ void add_term(int k, Left left, Right right)
    {
#pragma unroll
        for (int j = 0; j < ACROSS; j++) {
            double2 b = pair_at(&right(k, 8 * j + 2 * member()));
#pragma unroll
            for (int i = 0; i < DOWN; i++) {
                double a = left(8 * i + group(), k);
                negated[i][j] = {fma(a, b.x, negated[i][j].x), fma(a, b.y, negated[i][j].y)};
            }
        }
    }

    template <typename Left, typename Right>
    __device__ __forceinline__ void add_four_terms(int k, Left left, Right right)
    {
        double b[ACROSS];
#pragma unroll
        for (int j = 0; j < ACROSS; j++)
            b[j] = right(k + member(), 8 * j + group());
#pragma unroll
        for (int i = 0; i < DOWN; i += 2) {
            double upper = left(8 * i + group(), k + member());
            double lower = left(8 * i + 8 + group(), k + member());
#pragma unroll
            for (int j = 0; j < ACROSS; j++)
                multiply_add(negated[i][j], negated[i + 1][j], upper, lower, b[j]);
        }
    }

    __device__ __forceinline__ static void multiply_add(double2 &upper, double2 &lower, double upper_a,
                                                        double lower_a, double b)
    {
#if __CUDA_ARCH__ >= 900
        asm volatile(
            "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
            : "+d"(upper.x), "+d"(upper.y), "+d"(lower.x), "+d"(lower.y)
            : "d"(upper_a), "d"(lower_a), "d"(b));
#else
        asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%6}, {%0,%1};"
                     "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2,%3}, {%5}, {%6}, {%2,%3};"
                     : "+d"(upper.x), "+d"(upper.y), "+d"(lower.x), "+d"(lower.y)
                     : "d"(upper_a), "d"(lower_a), "d"(b));
#endif
    }
};

} // namespace lu
