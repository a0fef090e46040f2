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

    __device__ static bool is_moderate(double number)
    {
        constexpr unsigned LOWEST = (1023 - 450) << 20, HIGHEST = (1023 + 450) << 20;
        return (__double2hiint(number) & 0x7fffffff) - LOWEST < HIGHEST - LOWEST;
    }

    __device__ static divisor of(double value)
    {
        return {value, __drcp_rn(value)};
    }

    // Whether nothing in quick_quotient can leave the normal range.
    __device__ bool divides_quickly(double dividend) const
    {
        bool divisor_fits = is_moderate(value), dividend_fits = is_moderate(dividend),
             is_zero = dividend == 0;
        return divisor_fits & (dividend_fits | is_zero); // without branches
    }

    // The first correction makes the quotient faithful, and by Markstein's theorem the second then rounds it
    // as a division would.
    __device__ double quick_quotient(double dividend) const
    {
        double quotient = dividend * reciprocal;
        quotient = fma(fma(-value, quotient, dividend), reciprocal, quotient);
        return fma(fma(-value, quotient, dividend), reciprocal, quotient);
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

// 16 by 8 entries and 4 terms, on the tensor cores.
__device__ __forceinline__ void multiply_add(double2 &upper, double2 &lower, const double (&a)[2],
                                             const double (&b)[1])
{
    asm volatile(
#if __CUDA_ARCH__ >= 900
        "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
#else
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%6}, {%0,%1};"
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2,%3}, {%5}, {%6}, {%2,%3};"
#endif
        : "+d"(upper.x), "+d"(upper.y), "+d"(lower.x), "+d"(lower.y)
        : "d"(a[0]), "d"(a[1]), "d"(b[0]));
}

// The same with 16 terms.
__device__ __forceinline__ void multiply_add(double2 &upper, double2 &lower, const double (&a)[8],
                                             const double (&b)[4])
{
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 {%0,%1,%2,%3},"
                 "{%4,%5,%6,%7,%8,%9,%10,%11}, {%12,%13,%14,%15}, {%0,%1,%2,%3};"
                 : "+d"(upper.x), "+d"(upper.y), "+d"(lower.x), "+d"(lower.y)
                 : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(a[4]), "d"(a[5]), "d"(a[6]), "d"(a[7]),
                   "d"(b[0]), "d"(b[1]), "d"(b[2]), "d"(b[3]));
}

// Entries of a matrix in the registers of one warp, laid out as the tensor cores want them: of each 8 by 8
// square a lane has two neighbours.
template <int ROWS, int COLUMNS>
class warp_tile
{
  public:
    // Calls visit(row, column, two neighbours).
    template <typename Visit>
    __device__ __forceinline__ void for_each_pair(Visit visit)
    {
#pragma unroll
        for (int i = 0; i < DOWN; i++)
#pragma unroll
            for (int j = 0; j < ACROSS; j++)
                visit(8 * i + group(), 8 * j + 2 * member(), pairs[i][j]);
    }

    // Calls visit(row, column, two neighbours, their place in `matrix`), with one addition a row.
    template <typename Visit>
    __device__ __forceinline__ void for_each_place(view matrix, Visit visit)
    {
        double *line = matrix.at(group(), 2 * member());
#pragma unroll
        for (int i = 0; i < DOWN; i++, line += 8 * matrix.stride)
#pragma unroll
            for (int j = 0; j < ACROSS; j++)
                visit(8 * i + group(), 8 * j + 2 * member(), pairs[i][j], pair_at(line + 8 * j));
    }

    __device__ __forceinline__ void load(view from)
    {
        load(from, [](int, int) { return true; });
    }

    // These two move only the pairs for which keep(row, column) holds.
    template <typename Keep>
    __device__ __forceinline__ void load(view from, Keep keep)
    {
        for_each_place(from, [&](int i, int j, double2 &pair, const double2 &place) {
            if (keep(i, j))
                pair = place;
        });
    }

    template <typename Keep>
    __device__ __forceinline__ void store(view to, Keep keep)
    {
        for_each_place(to, [&](int i, int j, const double2 &pair, double2 &place) {
            if (keep(i, j))
                __stcg(&place, pair);
        });
    }

    // Takes off left(row, k) * right(k, column) for ascending k.
    template <int DEPTH, typename Left, typename Right>
    __device__ __forceinline__ void subtract_product([[maybe_unused]] bool tensor_cores, Left left,
                                                     Right right)
    {
#if __CUDA_ARCH__ >= 800
        if (tensor_cores) {
            // The longest instruction draws the least power, which is what limits a large factorisation.
            constexpr int TERMS = __CUDA_ARCH__ >= 900 && DEPTH % 16 == 0 ? 16 : 4;
#pragma unroll
            for (int k = 0; k < DEPTH; k += TERMS)
                subtract_terms<TERMS>(k, left, right);
            return;
        }
#endif
#pragma unroll 2
        for (int k = 0; k < DEPTH; k++)
            subtract_term(k, left, right);
    }

  private:
    static constexpr int DOWN = ROWS / 8, ACROSS = COLUMNS / 8;
    double2 pairs[DOWN][ACROSS];

    __device__ static int group()
    {
        return lane_index() / 4;
    }

    __device__ static int member()
    {
        return lane_index() % 4;
    }

    template <typename Left, typename Right>
    __device__ __forceinline__ void subtract_term(int k, Left left, Right right)
    {
#pragma unroll
        for (int j = 0; j < ACROSS; j++) {
            double2 b = pair_at(&right(k, 8 * j + 2 * member()));
#pragma unroll
            for (int i = 0; i < DOWN; i++) {
                double a = -left(8 * i + group(), k);
                pairs[i][j] = {fma(a, b.x, pairs[i][j].x), fma(a, b.y, pairs[i][j].y)};
            }
        }
    }

    template <int TERMS, typename Left, typename Right>
    __device__ __forceinline__ void subtract_terms(int k, Left left, Right right)
    {
        double b[ACROSS][TERMS / 4];
#pragma unroll
        for (int j = 0; j < ACROSS; j++)
#pragma unroll
            for (int part = 0; part < TERMS / 4; part++)
                b[j][part] = -right(k + 4 * part + member(), 8 * j + group());
#pragma unroll
        for (int i = 0; i < DOWN; i += 2) {
            double a[TERMS / 2];
#pragma unroll
            for (int part = 0; part < TERMS / 2; part++)
                a[part] = left(8 * (i + part % 2) + group(), k + 4 * (part / 2) + member());
#pragma unroll
            for (int j = 0; j < ACROSS; j++)
                multiply_add(pairs[i][j], pairs[i + 1][j], a, b[j]);
        }
    }
};

} // namespace lu
