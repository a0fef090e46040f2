#pragma once

#include "cpu/prefetch.h"

PORTABLE void copy_runs_of(size_t size, char *out, size_t out_step, const char *in, size_t in_step,
                           size_t count)
{
    enum { GROUP = 8 };
    size_t i = 0;
    for (; i + GROUP <= count; i += GROUP) {
        prefetch_line(ahead_of(in + i * in_step));
        for (size_t j = i; j < i + GROUP; j++)
            memcpy(out + j * out_step, in + j * in_step, size);
    }
    for (; i < count; i++)
        memcpy(out + i * out_step, in + i * in_step, size);
}

// Copies `count` runs of `size` bytes. The sizes of elements are constants, which spares a call for each.
static inline void copy_runs(size_t size, char *out, size_t out_step, const char *in, size_t in_step,
                             size_t count)
{
    switch (size) {
    case 1:
        copy_runs_of(1, out, out_step, in, in_step, count);
        break;
    case 2:
        copy_runs_of(2, out, out_step, in, in_step, count);
        break;
    case 4:
        copy_runs_of(4, out, out_step, in, in_step, count);
        break;
    case 8:
        copy_runs_of(8, out, out_step, in, in_step, count);
        break;
    default:
        copy_runs_of(size, out, out_step, in, in_step, count);
        break;
    }
}
