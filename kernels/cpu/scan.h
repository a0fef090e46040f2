// How kernels go along a line, and down a group of lines. The hardware prefetcher stops at each page, which
// costs a busy loop a third of its speed, and asking for a page at a time costs as much on some processors;
// so this asks as it goes.
#pragma once

#include "cpu/element.h"
#include "cpu/prefetch.h"

// Element i goes to lane i % LANES, and a kernel joins its lanes afterwards.
#define LANES (VECTOR_BYTES / sizeof(element))

typedef void (*lane_step)(void *lanes, size_t lane, size_t i);

PORTABLE void prefetch_runs(const uintptr_t *ahead, size_t runs, size_t byte)
{
    for (size_t run = 0; run < runs; run++)
        prefetch_line(ahead[run] + byte);
}

// Prefetches as many bytes as it scans, from each of `ahead`. `runs` and `step` must be constants, and no
// lane's step may depend on another's.
PORTABLE void scan_runs(size_t count, const uintptr_t *ahead, size_t runs, lane_step step, void *lanes)
{
    enum { VECTORS = 4 };
    size_t i = 0;
    for (; i + VECTORS * LANES <= count; i += VECTORS * LANES) {
        for (size_t byte = 0; byte < VECTORS * VECTOR_BYTES; byte += 64)
            prefetch_runs(ahead, runs, i * sizeof(element) + byte);
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++)
#pragma GCC unroll 4
            for (size_t vector = 0; vector < VECTORS; vector++)
                step(lanes, lane, i + vector * LANES + lane);
    }
    for (; i < count; i += LANES) {
        size_t left = smaller(LANES, count - i);
        prefetch_runs(ahead, runs, i * sizeof(element));
#pragma omp simd
        for (size_t lane = 0; lane < left; lane++)
            step(lanes, lane, i + lane);
    }
}

PORTABLE void scan_run(size_t count, uintptr_t ahead, lane_step step, void *lanes)
{
    scan_runs(count, &ahead, 1, step, lanes);
}

// Going down: the lines that one pass over the slots takes, and how much of each, which is a page of memory.
#define GROUP 8
#define STRIP (4096 / sizeof(element))

// A pass goes in pieces, and each first asks for its part of the next group.
#define PIECE (256 / sizeof(element))

PORTABLE void prefetch_next_group(const element *piece, size_t stride)
{
    for (size_t line = 0; line < GROUP; line++)
        for (size_t at = 0; at < PIECE; at += 64 / sizeof *piece)
            prefetch_line((uintptr_t)piece + ((GROUP + line) * stride + at) * sizeof *piece);
}
