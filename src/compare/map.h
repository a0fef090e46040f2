// Mismatches counted on a coarse grid over the array. The number of rows may be unknown, so a cell's height
// is a power of two that doubles as later rows turn up; the outcome is the same in whatever order they do.
#pragma once

#include <stdio.h>

#include "base/error.h"

#define MAP_WIDTH 64
#define MAP_HEIGHT 16
#define MAP_CELLS (MAP_WIDTH * MAP_HEIGHT)

struct map {
    uint64_t columns; // of the array
    uint64_t cell_width, cell_height;
    uint64_t counts[MAP_CELLS];
};

struct map *map_new(uint64_t columns, struct error *error); // released by free()

// Makes the grid reach this many rows.
void map_cover(struct map *map, uint64_t rows);

// The row must be covered.
void map_add(struct map *map, uint64_t row, uint64_t column, uint64_t count);
void map_merge(struct map *into, const struct map *from);

// The map must cover `rows`.
void map_draw(const struct map *map, uint64_t rows, FILE *out);
