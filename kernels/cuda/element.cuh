// The element types as kernels see them.
#pragma once

#include <cuda_fp16.h>
#include <type_traits>

#include "common/number.h"

// An element is Stored in memory, and is exactly a Value in a register.
template <typename StoredType, typename ValueType>
struct ElementOf {
    using Stored = StoredType;
    using Value = ValueType;
    static constexpr bool is_float = std::is_floating_point_v<Value>;
    static constexpr int per_vector = 16 / sizeof(Stored);

    static __device__ Value value(Stored stored)
    {
        return stored;
    }
};

template <dtype>
struct Element;
// clang-format off
template <> struct Element<DTYPE_I8> : ElementOf<int8_t, int32_t> {};
template <> struct Element<DTYPE_U8> : ElementOf<uint8_t, int32_t> {};
template <> struct Element<DTYPE_I16> : ElementOf<int16_t, int32_t> {};
template <> struct Element<DTYPE_U16> : ElementOf<uint16_t, int32_t> {};
template <> struct Element<DTYPE_I32> : ElementOf<int32_t, int32_t> {};
template <> struct Element<DTYPE_U32> : ElementOf<uint32_t, uint32_t> {};
template <> struct Element<DTYPE_I64> : ElementOf<int64_t, int64_t> {};
template <> struct Element<DTYPE_U64> : ElementOf<uint64_t, uint64_t> {};
template <> struct Element<DTYPE_F32> : ElementOf<float, float> {};
template <> struct Element<DTYPE_F64> : ElementOf<double, double> {};
template <> struct Element<DTYPE_BOOL> : ElementOf<uint8_t, int32_t> {
    static __device__ Value value(Stored stored) { return min(int32_t{stored}, 1); }
};
template <> struct Element<DTYPE_F16> : ElementOf<uint16_t, float> {
    static __device__ Value value(Stored stored) { return __half2float(__ushort_as_half(stored)); }
};
template <> struct Element<DTYPE_BF16> : ElementOf<uint16_t, float> {
    static __device__ Value value(Stored stored) { return float_from_bf16(stored); }
};
// clang-format on

// Sixteen bytes of elements, in four registers however narrow the elements are.
template <typename E>
struct Vector {
    using Stored = E::Stored;
    uint4 words;

    static __device__ Vector load(const Stored *aligned)
    {
        return {__ldg(reinterpret_cast<const uint4 *>(aligned))};
    }

    // `i` must be a constant after unrolling.
    __device__ E::Value operator[](int i) const
    {
        const uint32_t word[] = {words.x, words.y, words.z, words.w};
        Stored stored;
        if constexpr (sizeof stored < 4)
            stored = static_cast<Stored>(word[i * sizeof stored / 4] >> i * sizeof stored % 4 * 8);
        else
            memcpy(&stored, &word[i * sizeof stored / 4], sizeof stored);
        return E::value(stored);
    }
};

// Calls launch(Element<type>{}) for a type that is known only at run time.
template <typename Launch>
bool with_element(dtype type, Launch launch)
{
#define LAUNCH_FOR(suffix, unused)                                                                           \
    if (type == DTYPE_##suffix)                                                                              \
        return launch(Element<DTYPE_##suffix>{});
    FOR_EACH_DTYPE(LAUNCH_FOR, )
#undef LAUNCH_FOR
    return false;
}
