// Merges the entries that a kernel left in scratch memory into the slots.
#pragma once

#include "cuda/reduce/grid.cuh"
#include "cuda/reduce/lanes.cuh"

inline Target target_of(const card_slots &slots, size_t first, size_t period)
{
    return {static_cast<card_spill *>(slots.spills.data), static_cast<uint8_t *>(slots.has_spilled.data),
            slots.spills_per_slot, static_cast<unsigned>(first), static_cast<unsigned>(period)};
}

// Leaves the total of each `team` neighbouring threads in the first of them. The whole warp must call it.
template <typename Entry>
__device__ void merge_team(Entry &entry, unsigned team, const Target &target, unsigned number)
{
    for (unsigned distance = team / 2; distance; distance /= 2) {
        Entry other = shuffle_down(entry, distance);
        // Only a merge that counts may run, since a sum's merge can spill.
        if ((threadIdx.x & (team - 1)) < distance)
            merge(entry, other, target, number);
    }
}

// A team merges every `kept`-th entry into one: into its slot if `slots` is given, else in place.
template <typename Entry>
static __global__ void fold_kernel(Entry *entries, unsigned count, unsigned kept, unsigned team, Entry *slots,
                                   const __grid_constant__ Target target)
{
    unsigned number = thread_number() / team;
    unsigned member = thread_number() % team;
    Entry total = {};
    if (number < kept)
        for (unsigned i = number + member * kept; i < count; i += team * kept)
            merge(total, entries[i], target, number);
    merge_team(total, team, target, number);
    if (number >= kept || member)
        return;
    if (slots)
        merge(slots[target.first + number], total, target, number);
    else
        entries[number] = total;
}

// `count` is a multiple of the target's period.
template <typename Entry>
bool fold(const card_slots &slots, size_t count, const Target &target, cudaStream_t stream, error *error)
{
    // Teams cut the chain of merges, which is what takes the time once the entries are few.
    constexpr size_t PER_THREAD = 8;
    constexpr size_t BUSY_THREADS = 16384;
    for (bool is_last = false; !is_last;) {
        size_t rows = count / target.period;
        unsigned team = 1;
        while (team < WARP && team * 2 < rows && count < BUSY_THREADS * PER_THREAD)
            team *= 2;
        size_t kept = divide_up(rows, team * PER_THREAD) * target.period;
        is_last = kept == target.period;
        fold_kernel<<<blocks_for(kept * team), BLOCK_THREADS, 0, stream>>>(
            static_cast<Entry *>(slots.scratch.data), count, kept, team,
            is_last ? static_cast<Entry *>(slots.entries.data) : nullptr, target);
        CUDA_TRY(cudaGetLastError(), error);
        count = kept;
    }
    return true;
}
