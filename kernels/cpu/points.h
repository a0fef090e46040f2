// Sorts out 3D points on the CPU, so that the sum kernels can add those that are kept.
#pragma once

#include "common/points.h"
#include "cpu/isa.h"

#define POINTS_PER_RUN 1024

struct point_set {
    const void *data;
    size_t point_step, axis_step; // in elements
};

struct dropped_points {
    uint64_t zero, missing;
};

struct points_kernels {
    // Copies a run of points to `axes`, POINTS_PER_RUN elements an axis, with zeros for those that are left
    // out. All axes get the points in one order. 64-bit elements keep their own, as residues need.
    void (*sift)(const struct point_set *sets, int set_count, size_t count, bool keep_zeros, void *axes,
                 struct dropped_points *dropped);
};
DECLARE_TYPED_KERNELS(points_kernels)
