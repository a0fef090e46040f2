// Sums 3D points, one set or a pair, leaving out those that are missing or zero.
#include "common/points.h"
#include "cuda/reduce/fold.cuh"

namespace
{

struct PointSets {
    const void *data[2];
    size_t count;
    size_t point_step, axis_step;
    bool keep_zeros;
};

template <int SETS>
constexpr unsigned BLOCKS_AT_ONCE = SETS == 1 ? 4 : 2;

template <typename E, int SETS>
struct PointLanes {
    using Value = E::Value;
    static constexpr int SLOTS = SETS * POINT_AXES;
    SumLane<E> axes[SLOTS];
    unsigned zero = 0, missing = 0;

    // Counts point `p` and makes it zeros, if it is left out.
    template <int N>
    __device__ void sift(Value (&values)[SLOTS][N], int p, bool keep_zeros)
    {
        bool is_finite = true;
        bool is_zero = false;
#pragma unroll
        for (int slot = 0; slot < SLOTS; slot += POINT_AXES) {
            Value x = values[slot][p], y = values[slot + 1][p], z = values[slot + 2][p];
            if constexpr (E::is_float) {
                is_finite &= isfinite(x) && isfinite(y) && isfinite(z);
                is_zero |= x == 0 && y == 0 && z == 0;
            } else {
                is_zero |= !(x | y | z);
            }
        }
        is_zero &= is_finite && !keep_zeros;
        missing += !is_finite;
        zero += is_zero;
#pragma unroll
        for (int slot = 0; slot < SLOTS; slot++)
            values[slot][p] = !is_finite || (is_zero && SETS > 1) ? 0 : values[slot][p];
    }

    template <int N>
    __device__ void add(Value (&values)[SLOTS][N], bool keep_zeros, const Target &target)
    {
#pragma unroll
        for (int p = 0; p < N; p++)
            sift(values, p, keep_zeros);
#pragma unroll
        for (int slot = 0; slot < SLOTS; slot++)
            axes[slot].add_present(values[slot], target, slot);
    }
};

template <typename E, int SETS>
__global__ void __launch_bounds__(BLOCK_THREADS, BLOCKS_AT_ONCE<SETS>)
    points_kernel(PointSets sets, card_sum *entries, const __grid_constant__ Target target)
{
    using Stored = E::Stored;
    constexpr int V = E::per_vector;
    constexpr int SLOTS = SETS * POINT_AXES;
    size_t threads = gridDim.x * BLOCK_THREADS;
    PointLanes<E, SETS> lanes;
    constexpr int AT_ONCE = V < 4 ? V : 4;

    // Three vectors hold V whole points.
    size_t groups = sets.point_step == POINT_AXES ? sets.count / V : 0;
    for (size_t group = thread_number(); group < groups; group += threads) {
        Vector<E> vectors[SETS][POINT_AXES];
#pragma unroll
        for (int i = 0; i < SLOTS; i++)
            vectors[i / POINT_AXES][i % POINT_AXES] =
                Vector<E>::load(static_cast<const Stored *>(sets.data[i / POINT_AXES]) +
                                (group * POINT_AXES + i % POINT_AXES) * V);
#pragma unroll
        for (int first = 0; first < V; first += AT_ONCE) {
            typename E::Value points[SLOTS][AT_ONCE];
#pragma unroll
            for (int i = 0; i < SLOTS * AT_ONCE; i++) {
                int slot = i % SLOTS;
                int at = (first + i / SLOTS) * POINT_AXES + slot % POINT_AXES;
                points[slot][i / SLOTS] = vectors[slot / POINT_AXES][at / V][at % V];
            }
            lanes.add(points, sets.keep_zeros, target);
        }
    }
    for (size_t p = groups * V + thread_number(); p < sets.count; p += threads) {
        typename E::Value point[SLOTS][1];
#pragma unroll
        for (int slot = 0; slot < SLOTS; slot++) {
            const auto *x = static_cast<const Stored *>(sets.data[slot / POINT_AXES]);
            point[slot][0] = E::value(x[p * sets.point_step + slot % POINT_AXES * sets.axis_step]);
        }
        lanes.add(point, sets.keep_zeros, target);
    }

#pragma unroll
    for (int slot = 0; slot < POINT_SLOTS; slot++) {
        card_sum entry = {};
        if (slot < SLOTS)
            entry = lanes.axes[slot % SLOTS].entry(0, 0);
        if (slot >= SLOT_ZERO_POINTS)
            entry.high = slot == SLOT_ZERO_POINTS ? lanes.zero : lanes.missing;
        if (SETS > 1 || slot / POINT_AXES != 1) // else the pair's sums stay zero
            merge_team(entry, WARP, target, slot);
        if (threadIdx.x % WARP == 0)
            entries[thread_number() / WARP * POINT_SLOTS + slot] = entry;
    }
}

} // namespace

bool cuda_sum_points(card_slots *slots, const tile *tiles, int set_count, bool keep_zeros,
                     cudaStream_t stream, error *error)
{
    const region &shape = tiles->region;
    size_t count = shape.transposed ? shape.width : shape.lines;
    PointSets sets = {{tiles[0].data, tiles[set_count - 1].data},
                      count,
                      shape.transposed ? 1 : size_t{POINT_AXES},
                      shape.transposed ? count : 1,
                      keep_zeros};
    size_t threads = smaller(divide_up(count, LEAST_VECTORS), resident_threads(*slots, BLOCKS_AT_ONCE<1>));
    unsigned blocks = blocks_for(larger(threads, divide_up(count, LANE_STEPS / 2)));
    size_t entries = size_t{blocks} * BLOCK_THREADS / WARP * POINT_SLOTS;
    Target target = target_of(*slots, 0, POINT_SLOTS);
    TRY(card_buffer_reserve(&slots->scratch, entries * sizeof(card_sum), error));
    TRY(with_element(tiles->dtype, [&](auto element) {
        using E = decltype(element);
        auto kernel = set_count == 1 ? points_kernel<E, 1> : points_kernel<E, 2>;
        kernel<<<blocks, BLOCK_THREADS, 0, stream>>>(sets, static_cast<card_sum *>(slots->scratch.data),
                                                     target);
        return CUDA_OK(cudaGetLastError(), error);
    }));
    return fold<card_sum>(*slots, entries, target, stream, error);
}
