// Reduces each offset, down the lines.
#include <numeric>

#include "cuda/reduce/fold.cuh"

namespace
{

// Eight lanes of floats need the registers of a third block.
template <typename E>
constexpr unsigned BLOCKS_AT_ONCE = E::is_float && E::per_vector == 8 ? 2 : 3;

// A thread takes a vector of offsets, on every `parts`-th line. The last line may end after `last_width`
// elements.
template <typename E, typename Lane>
__global__ void __launch_bounds__(BLOCK_THREADS, BLOCKS_AT_ONCE<E>)
    down_kernel(block data, unsigned last_width, unsigned parts, bool is_aligned,
                typename Lane::Entry *entries, const __grid_constant__ Target target)
{
    constexpr unsigned V = E::per_vector;
    const unsigned width = data.width;
    const unsigned period = data.period;
    unsigned threads_per_line = (width + V - 1) / V;
    unsigned part = thread_number() / threads_per_line;
    unsigned offset = thread_number() % threads_per_line * V;
    if (part >= parts)
        return;
    const auto *x = static_cast<const E::Stored *>(data.data) + part * data.stride + offset;
    size_t jump = parts * data.stride;
    unsigned steps = (data.lines - part + parts - 1) / parts;
    bool has_last_line = part + size_t{steps - 1} * parts == data.lines - 1;
    unsigned whole_steps =
        !is_aligned || offset + V > width ? 0 : steps - (has_last_line && offset + V > last_width);

    Lane lanes[V];
    unsigned step = 0;
    for (; step + LOADS_IN_FLIGHT <= whole_steps; step += LOADS_IN_FLIGHT) {
        Vector<E> vectors[LOADS_IN_FLIGHT];
#pragma unroll
        for (unsigned i = 0; i < LOADS_IN_FLIGHT; i++, x += jump)
            vectors[i] = Vector<E>::load(x);
#pragma unroll
        for (unsigned v = 0; v < V; v++) {
            typename E::Value values[LOADS_IN_FLIGHT];
#pragma unroll
            for (unsigned i = 0; i < LOADS_IN_FLIGHT; i++)
                values[i] = vectors[i][v];
            lanes[v].add(values, step, target, offset + v);
        }
    }
    for (; step < steps; step++, x += jump) {
        unsigned end = has_last_line && step == steps - 1 ? last_width : width;
#pragma unroll
        for (unsigned v = 0; v < V; v++)
            if (offset + v < end)
                add_one(lanes[v], E::value(x[v]), step, target, offset + v);
    }

    uint64_t line_step = width / period * data.line_step;
#pragma unroll
    for (unsigned v = 0; v < V; v++) {
        unsigned at = offset + v;
        uint64_t index = data.first_index + part * line_step + at / period * data.line_step +
                         at % period * data.offset_step;
        if (at < width)
            entries[part * width + at] = lanes[v].entry(index, parts * line_step);
    }
}

template <typename E, typename Lane>
bool reduce_down(card_slots &slots, block data, size_t slot, cudaStream_t stream, error *error)
{
    using Entry = Lane::Entry;
    constexpr size_t V = E::per_vector;
    // Lines laid side by side make whole, aligned vectors of any width.
    size_t abreast = V / std::gcd(data.width, V);
    if (data.stride != data.width || data.lines < abreast * LEAST_VECTORS ||
        data.width * abreast > MOST_ENTRIES)
        abreast = 1;
    size_t last_width = ((data.lines - 1) % abreast + 1) * data.width;
    data.lines = divide_up(data.lines, abreast);
    data.width *= abreast;
    data.stride *= abreast;
    bool is_aligned = data.stride % V == 0 && reinterpret_cast<uintptr_t>(data.data) % 16 == 0;

    size_t threads_per_line = divide_up(data.width, V);
    size_t parts =
        smaller(resident_threads(slots, BLOCKS_AT_ONCE<E>) / threads_per_line, data.lines / LEAST_VECTORS);
    parts = larger(parts, divide_up(data.lines, LANE_STEPS));
    Target target = target_of(slots, slot, data.period);
    TRY(card_buffer_reserve(&slots.scratch, parts * data.width * sizeof(Entry), error));
    down_kernel<E, Lane><<<blocks_for(parts * threads_per_line), BLOCK_THREADS, 0, stream>>>(
        data, last_width, parts, is_aligned, static_cast<Entry *>(slots.scratch.data), target);
    CUDA_TRY(cudaGetLastError(), error);
    return fold<Entry>(slots, parts * data.width, target, stream, error);
}

} // namespace

bool cuda_reduce_down(card_slots *slots, const block *block, size_t slot, cudaStream_t stream, error *error)
{
    return with_element(block->dtype, [&](auto element) {
        using E = decltype(element);
        auto reduce =
            slots->kind == STATISTIC_SUM ? reduce_down<E, SumLane<E>> : reduce_down<E, MinmaxLane<E>>;
        return reduce(*slots, *block, slot, stream, error);
    });
}
