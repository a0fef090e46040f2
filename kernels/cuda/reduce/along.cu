// Reduces each line.
#include "cuda/reduce/fold.cuh"

namespace
{

constexpr unsigned BLOCKS_AT_ONCE = 4;
// Longer segments scatter the warps' reads over the memory's pages.
constexpr size_t SEGMENT_BYTES = 32 * KIB;
static_assert(SEGMENT_BYTES <= LANE_STEPS);

template <typename E, typename Lane>
__device__ void add_vector(Lane &lane, Vector<E> vector, unsigned position, const Target &target,
                           unsigned line)
{
    typename E::Value values[E::per_vector];
#pragma unroll
    for (int v = 0; v < E::per_vector; v++)
        values[v] = vector[v];
    lane.add(values, position, target, line);
}

// A team of threads takes one segment of one line.
template <typename E, typename Lane>
__global__ void __launch_bounds__(BLOCK_THREADS, BLOCKS_AT_ONCE)
    along_kernel(block data, unsigned segments, unsigned segment_width, unsigned team,
                 typename Lane::Entry *entries, const __grid_constant__ Target target)
{
    constexpr unsigned V = E::per_vector;
    unsigned unit = thread_number() / team;
    unsigned member = thread_number() % team;
    unsigned line = unit / segments;
    unsigned segment = unit % segments;
    size_t start = size_t{segment} * segment_width;
    unsigned count = line < data.lines ? smaller(segment_width, data.width - start) : 0;
    const auto *x = static_cast<const E::Stored *>(data.data) + line * data.stride + start;

    Lane lane;
    unsigned head = min(count, static_cast<unsigned>(-reinterpret_cast<uintptr_t>(x) % 16 / sizeof *x));
    unsigned tail = count - (count - head) % V;
    for (unsigned at = member; at < head; at += team)
        add_one(lane, E::value(x[at]), at, target, line);
    unsigned at = head + member * V;
    for (; at + (LOADS_IN_FLIGHT - 1) * team * V < tail; at += LOADS_IN_FLIGHT * team * V) {
        Vector<E> vectors[LOADS_IN_FLIGHT];
#pragma unroll
        for (unsigned i = 0; i < LOADS_IN_FLIGHT; i++)
            vectors[i] = Vector<E>::load(x + at + i * team * V);
#pragma unroll
        for (unsigned i = 0; i < LOADS_IN_FLIGHT; i++)
            add_vector(lane, vectors[i], at + i * team * V, target, line);
    }
    for (; at < tail; at += team * V)
        add_vector(lane, Vector<E>::load(x + at), at, target, line);
    for (at = tail + member; at < count; at += team)
        add_one(lane, E::value(x[at]), at, target, line);

    auto entry =
        lane.entry(data.first_index + line * data.line_step + start * data.offset_step, data.offset_step);
    merge_team(entry, team, target, line);
    if (line < data.lines && !member)
        entries[segment * data.lines + line] = entry;
}

template <typename E, typename Lane>
bool reduce_along(card_slots &slots, const block &data, size_t slot, size_t slot_step, cudaStream_t stream,
                  error *error)
{
    using Entry = Lane::Entry;
    constexpr size_t WARP_WIDTH = WARP * LEAST_VECTORS * E::per_vector;
    // Long segments are cheaper, but there must be several waves of them, or the last leaves the card idle.
    size_t wanted = data.lines * data.width / (8 * resident_threads(slots, BLOCKS_AT_ONCE) / WARP);
    size_t segment_width =
        smaller(round_up(wanted + 1, WARP_WIDTH), SEGMENT_BYTES / sizeof(typename E::Stored));
    size_t segments = divide_up(data.width, segment_width);
    unsigned team = 1;
    while (team < WARP && 2 * team * LEAST_VECTORS * E::per_vector <= data.width)
        team *= 2;

    size_t most_lines = larger(MOST_ENTRIES / segments, 1);
    for (size_t line = 0; line < data.lines; line += most_lines) {
        block part = block_crop(&data, line, 0, smaller(most_lines, data.lines - line), data.width);
        size_t count = part.lines * segments;
        Target target = target_of(slots, slot + line * slot_step, slot_step ? part.lines : 1);
        TRY(card_buffer_reserve(&slots.scratch, count * sizeof(Entry), error));
        along_kernel<E, Lane><<<blocks_for(count * team), BLOCK_THREADS, 0, stream>>>(
            part, segments, segment_width, team, static_cast<Entry *>(slots.scratch.data), target);
        CUDA_TRY(cudaGetLastError(), error);
        TRY(fold<Entry>(slots, count, target, stream, error));
    }
    return true;
}

} // namespace

bool cuda_reduce_along(card_slots *slots, const block *block, size_t slot, size_t slot_step,
                       cudaStream_t stream, error *error)
{
    return with_element(block->dtype, [&](auto element) {
        using E = decltype(element);
        auto reduce =
            slots->kind == STATISTIC_SUM ? reduce_along<E, SumLane<E>> : reduce_along<E, MinmaxLane<E>>;
        return reduce(*slots, *block, slot, slot_step, stream, error);
    });
}
