#include "compare/map.h"

#include <inttypes.h>

#include "base/integers.h"
#include "base/memory.h"

// A single column takes the whole grid, and is drawn wrapped.
static size_t cells_across(const struct map *map)
{
    return map->columns == 1 ? 1 : MAP_WIDTH;
}

struct map *map_new(uint64_t columns, struct error *error)
{
    struct map *map = allocate(1, sizeof *map, error);
    if (map) {
        map->columns = columns;
        map->cell_width = larger(divide_up(columns, MAP_WIDTH), 1);
        map->cell_height = 1;
    }
    return map;
}

void map_cover(struct map *map, uint64_t rows)
{
    size_t across = cells_across(map);
    for (; divide_up(rows, map->cell_height) > MAP_CELLS / across; map->cell_height *= 2)
        for (size_t cell = across; cell < MAP_CELLS; cell++) {
            map->counts[cell / across / 2 * across + cell % across] += map->counts[cell];
            map->counts[cell] = 0;
        }
}

void map_add(struct map *map, uint64_t row, uint64_t column, uint64_t count)
{
    map->counts[row / map->cell_height * cells_across(map) + column / map->cell_width] += count;
}

void map_merge(struct map *into, const struct map *from)
{
    size_t across = cells_across(into);
    map_cover(into, from->cell_height * (MAP_CELLS / across));
    for (size_t cell = 0; cell < MAP_CELLS; cell++)
        map_add(into, cell / across * from->cell_height, cell % across * from->cell_width,
                from->counts[cell]);
}

static char shade(uint64_t mismatches, uint64_t pairs)
{
    if (!mismatches)
        return '.';
    return mismatches == pairs                  ? '#'
           : mismatches >= divide_up(pairs, 2)  ? 'X'
           : mismatches >= divide_up(pairs, 10) ? 'x'
                                                : '+';
}

void map_draw(const struct map *map, uint64_t rows, FILE *out)
{
    size_t across = cells_across(map);
    if (across == 1)
        fprintf(out, "  map: a character is %" PRIu64 " element%s", map->cell_height,
                map->cell_height == 1 ? "" : "s");
    else
        fprintf(out, "  map: a character is %" PRIu64 " x %" PRIu64 " (rows x columns)", map->cell_height,
                map->cell_width);
    fputs("; . none  + under 10%  x under half  X more  # all", out);

    int margin = snprintf(nullptr, 0, "%" PRIu64, rows);
    for (size_t cell = 0; cell < MAP_CELLS; cell++) {
        uint64_t row = cell / across * map->cell_height;
        uint64_t column = cell % across * map->cell_width;
        if (row >= rows || column >= map->columns)
            continue;
        if (cell % MAP_WIDTH == 0)
            fprintf(out, "\n  %*" PRIu64 " ", margin, row);
        uint64_t pairs =
            smaller(map->cell_height, rows - row) * smaller(map->cell_width, map->columns - column);
        fputc(shade(map->counts[cell], pairs), out);
    }
    fputc('\n', out);
}
