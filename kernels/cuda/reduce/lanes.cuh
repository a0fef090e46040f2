// A lane is what one thread keeps in registers for one slot; add() takes values at consecutive positions. It
// becomes an entry, and entries merge into slots.
#pragma once

#include <cuda/std/limits>

#include "common/extremes.h"
#include "cuda/element.cuh"
#include "cuda/reduce/reduce.h"

// The most elements that a lane takes, and the bound on their positions.
constexpr unsigned LANE_STEPS = 32768;

// Entry or lane number n belongs to slot first + n % period.
struct Target {
    card_spill *spills;
    uint8_t *has_spilled;
    unsigned spills_per_slot;
    unsigned first, period;
};

static __device__ __noinline__ void spill(const Target &target, unsigned number, double value)
{
    size_t slot = target.first + number % target.period;
    unsigned warp = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
    card_spill &into = target.spills[slot * target.spills_per_slot + warp % target.spills_per_slot];
    if (!target.has_spilled[slot])
        target.has_spilled[slot] = 1;
    if (isinf(value)) {
        (value > 0 ? into.has_plus_infinity : into.has_minus_infinity) = 1;
        return;
    }
    struct split_double split = split_double(value);
    for (int i = 0; i < 3; i++)
        if (split.digits[i])
            atomicAdd(reinterpret_cast<unsigned long long *>(&into.digits[split.first + i]), split.digits[i]);
}

__device__ inline void merge(card_sum &into, const card_sum &from, const Target &target, unsigned number)
{
    if (!add_exactly(&into.high, &into.low, from.high))
        spill(target, number, from.high);
    if (from.low != 0 && !add_exactly(&into.high, &into.low, from.low))
        spill(target, number, from.low);
    into.missing += from.missing;
}

__device__ inline void merge(extremes &into, const extremes &from, const Target &, unsigned)
{
    extremes_merge(&into, &from);
}

// Out of line, to keep it from costing the quick path any registers.
static __device__ __noinline__ double2 add_or_spill(double2 sum, double value, const Target &target,
                                                    unsigned number)
{
    if (!add_exactly(&sum.x, &sum.y, value))
        spill(target, number, value);
    return sum;
}

template <typename E>
struct FloatSumLane {
    using Entry = card_sum;
    using Value = E::Value;
    double high = 0, low = 0;
    unsigned missing = 0;

    template <int N>
    __device__ void add(Value (&values)[N], unsigned, const Target &target, unsigned number)
    {
#pragma unroll
        for (Value &value : values) {
            missing += value != value;
            value = value != value ? 0 : value;
        }
        add_present(values, target, number);
    }

    template <int N>
    __device__ void add_present(const Value (&values)[N], const Target &target, unsigned number)
    {
        if constexpr (sizeof(Value) < sizeof high) {
            // These seldom need the second term. Rounding up and rounding down agree only if nothing was
            // rounded.
            double above = high;
            double below = high;
#pragma unroll
            for (double value : values) {
                above = __dadd_ru(above, value);
                below = __dadd_rd(below, value);
            }
            if (above - below == 0) {
                high = above;
                return;
            }
        }
#pragma unroll
        for (Value value : values)
            if (sizeof value < sizeof high || !add_exactly(&high, &low, value)) {
                double2 sum = add_or_spill({high, low}, value, target, number);
                high = sum.x;
                low = sum.y;
            }
    }

    __device__ Entry entry(uint64_t, uint64_t) const
    {
        return {high, low, missing};
    }
};

template <typename E>
struct IntegerSumLane {
    using Entry = card_sum;
    using Value = E::Value;
    static constexpr bool has_halves = sizeof(typename E::Stored) == 8;
    std::conditional_t<sizeof(typename E::Stored) <= 2, int32_t, int64_t> lower = 0, upper = 0;

    template <int N>
    __device__ void add(const Value (&values)[N], unsigned, const Target &target, unsigned number)
    {
        add_present(values, target, number);
    }

    template <int N>
    __device__ void add_present(const Value (&values)[N], const Target &, unsigned)
    {
#pragma unroll
        for (Value value : values)
            if constexpr (has_halves) {
                lower += static_cast<uint32_t>(value);
                upper += value >> 32;
            } else {
                lower += value;
            }
    }

    __device__ Entry entry(uint64_t, uint64_t) const
    {
        Entry sum = {static_cast<double>(lower), 0, 0};
        if constexpr (has_halves)
            sum.high = two_sum(sum.high, static_cast<double>(upper) * 0x1p32, &sum.low);
        return sum;
    }
};

template <typename Value>
__device__ number number_of(Value value)
{
    if constexpr (std::is_same_v<Value, int64_t>)
        return number_from_int64(value);
    else if constexpr (std::is_same_v<Value, uint64_t>)
        return number_from_uint64(value);
    else
        return number_from_double(value);
}

// Positions must rise from call to call, so that the first of equal values stays.
template <typename E>
struct ExtremesLane {
    using Entry = extremes;
    using Value = E::Value;
    using Limits = cuda::std::numeric_limits<Value>;
    static constexpr unsigned NOWHERE = ~0U;

    Value min = E::is_float ? Limits::infinity() : Limits::max();
    Value max = E::is_float ? -Limits::infinity() : Limits::lowest();
    unsigned min_at = NOWHERE, max_at = NOWHERE, missing = 0;

    template <int N>
    __device__ void add(const Value (&values)[N], unsigned position, const Target &, unsigned)
    {
#pragma unroll
        for (Value value : values) {
            min_at = value < min ? position : min_at;
            min = value < min ? value : min;
            max_at = value > max ? position : max_at;
            max = value > max ? value : max;
            missing += value != value;
            position++;
        }
    }

    __device__ Entry entry(uint64_t first_index, uint64_t index_step) const
    {
        Entry found = {};
        found.missing = missing;
        // If one end never moved, every value equals it, and the other end has found the first of them.
        if (min_at != NOWHERE || max_at != NOWHERE)
            extremes_offer(&found, number_of(min),
                           first_index + (min_at == NOWHERE ? max_at : min_at) * index_step, number_of(max),
                           first_index + (max_at == NOWHERE ? min_at : max_at) * index_step);
        return found;
    }
};

// A short integer and its position share a register, and one instruction compares both.
template <typename E>
struct PackedExtremesLane {
    using Entry = extremes;
    static constexpr int32_t BIAS = std::is_same_v<typename E::Stored, uint16_t> ? 32768 : 0;
    static constexpr int32_t POSITIONS = 65536;
    int32_t min = INT32_MAX, max = INT32_MIN;

    template <int N>
    __device__ void add(const int32_t (&values)[N], unsigned position, const Target &, unsigned)
    {
#pragma unroll
        for (int32_t value : values) {
            min = ::min(min, (value - BIAS) * POSITIONS + static_cast<int32_t>(position));
            max = ::max(max, (value - BIAS) * POSITIONS + static_cast<int32_t>(POSITIONS - 1 - position));
            position++;
        }
    }

    __device__ Entry entry(uint64_t first_index, uint64_t index_step) const
    {
        Entry found = {};
        if (min != INT32_MAX)
            extremes_offer(&found, number_of((min >> 16) + BIAS),
                           first_index + (min & (POSITIONS - 1)) * index_step, number_of((max >> 16) + BIAS),
                           first_index + (~max & (POSITIONS - 1)) * index_step);
        return found;
    }
};

template <typename Lane, typename Value>
__device__ void add_one(Lane &lane, Value value, unsigned position, const Target &target, unsigned number)
{
    Value values[] = {value};
    lane.add(values, position, target, number);
}

template <typename E>
using SumLane = std::conditional_t<E::is_float, FloatSumLane<E>, IntegerSumLane<E>>;
template <typename E>
using MinmaxLane = std::conditional_t<!E::is_float && sizeof(typename E::Stored) <= 2, PackedExtremesLane<E>,
                                      ExtremesLane<E>>;
