// One survey gives a tile's counts and worst errors. Only a part that holds a new record or an early mismatch
// is cut up and surveyed again, down to a few elements, so the time hardly depends on how many differ.
#include "compare/search.h"

// Up to this many parts of a transposed tile are searched one by one.
#define FEW_PARTS 8

struct search {
    struct surveyor *surveyor;
    const struct tile *tiles;
    const struct pair_rules *rules;
    struct findings *findings;
    struct summary goal; // of the whole region
    size_t room_used;
    struct error *error;
};

// Swapping what a line means lets one piece of code cut along either axis.
static struct region flipped(struct region region)
{
    return (struct region){!region.transposed, region.first_offset, region.first_line, region.width,
                           region.lines};
}

static struct region as_rows(struct region region)
{
    return region.transposed ? flipped(region) : region;
}

static struct region as_stored(const struct search *search, struct region region)
{
    return region.transposed == search->tiles->region.transposed ? region : flipped(region);
}

// What lies in the rows from `first` up to `end`; it may be empty.
static struct region within_rows(struct region region, uint64_t first, uint64_t end)
{
    struct region rows = as_rows(region);
    end = smaller(end, rows.first_line + rows.lines);
    rows.first_line = larger(first, rows.first_line);
    rows.lines = end - smaller(end, rows.first_line);
    return rows;
}

static uint64_t place_of(const struct search *search, const struct region *region, size_t line, size_t offset)
{
    return region_row(region, line, offset) * search->findings->columns + region_column(region, line, offset);
}

// How many parts the next survey may have; deeper ones get what it leaves.
static size_t fan_out(const struct search *search)
{
    return smaller(search->surveyor->fan_out, (search->surveyor->capacity - search->room_used) / 2);
}

// Cuts the region, in the order of its lines, into parts of at least `least` elements.
static size_t cut(const struct search *search, struct region region, size_t least,
                  struct surveyed_part *parts)
{
    size_t size = larger(least, divide_up(region.lines * region.width, fan_out(search)));
    size_t lines = divide_up(size, region.width);
    size_t width = divide_up(region.width, larger(region.width / size, 1));
    size_t count = 0;
    for (size_t line = 0; line < region.lines; line += lines)
        for (size_t offset = 0; offset < region.width; offset += width)
            parts[count++].region = as_stored(
                search,
                (struct region){region.transposed, region.first_line + line, region.first_offset + offset,
                                smaller(lines, region.lines - line), smaller(width, region.width - offset)});
    return count;
}

static bool survey(struct search *search, double bar, struct surveyed_part *parts, size_t count)
{
    return search->surveyor->survey(search->surveyor, search->tiles, search->rules, bar, parts, count,
                                    search->error);
}

static bool judge_one_by_one(struct search *search, struct region region)
{
    struct tile tiles[] = {tile_crop(&search->tiles[ACTUAL], region),
                           tile_crop(&search->tiles[EXPECTED], region)};
    for (size_t line = 0; line < region.lines; line++)
        for (size_t offset = 0; offset < region.width; offset++) {
            struct pair pair;
            struct summary judged = judge_at(tiles, line, offset, search->rules, pair.cells);
            pair.place = place_of(search, &region, line, offset);
            TRY(findings_offer(search->findings, &pair, &judged, search->error));
        }
    return true;
}

// The rows of the part that may still have something to offer. Errors short of the goal will be beaten
// anyway.
static struct region wanted_rows(const struct search *search, const struct surveyed_part *part,
                                 uint64_t first_row)
{
    struct summary summary = part->summary;
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        if (number_less(summary.worst[metric], search->goal.worst[metric]))
            summary.worst[metric] = number_from_double(NO_ERROR);
    uint64_t reach = findings_reach(search->findings, &summary);
    uint64_t first_column = region_column(&part->region, 0, 0);
    if (reach <= first_column)
        return (struct region){};
    return within_rows(part->region, first_row, divide_up(reach - first_column, search->findings->columns));
}

static bool descend(struct search *search, struct region rows);

static bool descend_on_host(const struct search *search, struct region rows)
{
    struct region region = as_stored(search, rows);
    struct tile tiles[] = {tile_crop(&search->tiles[ACTUAL], region),
                           tile_crop(&search->tiles[EXPECTED], region)};
    struct surveyed_part room[CPU_SURVEY_CAPACITY];
    struct surveyor cpu = cpu_surveyor(room);
    struct search on_host = {&cpu, tiles, search->rules, search->findings, search->goal, 0, search->error};
    return search->surveyor->download(search->surveyor, tiles, search->error) && descend(&on_host, rows);
}

static bool descend_into_each(struct search *search, const struct surveyed_part *parts, size_t count,
                              uint64_t first_row)
{
    for (size_t i = 0; i < count; i++)
        TRY(descend(search, wanted_rows(search, &parts[i], first_row)));
    return true;
}

// Parts come in row-major order, so once one has given a record, those that only tie with it are passed over.
static bool descend(struct search *search, struct region rows)
{
    if (!rows.lines)
        return true;
    if (rows.lines * rows.width < 2 * search->surveyor->leaf || fan_out(search) < 4)
        return search->surveyor->download ? descend_on_host(search, rows)
                                          : judge_one_by_one(search, as_stored(search, rows));
    struct surveyed_part *parts = search->surveyor->room + search->room_used;
    size_t count = cut(search, rows, search->surveyor->leaf, parts);
    double bar = fmax(findings_bar(search->findings, place_of(search, &rows, 0, 0)),
                      nextafter(search->goal.worst[METRIC_RELATIVE].value, 0));
    search->room_used += count;
    TRY(survey(search, bar, parts, count) && descend_into_each(search, parts, count, 0));
    search->room_used -= count;
    return true;
}

// Parts of a transposed tile lie side by side, and any may hold the first of equals. The top rows usually
// settle that for most of them.
static bool descend_transposed(struct search *search, struct region region, const struct surveyed_part *parts,
                               size_t count)
{
    struct surveyed_part whole = {region, search->goal};
    uint64_t below_top = region.first_offset + divide_up(region.width, 64);
    TRY(descend(search, within_rows(wanted_rows(search, &whole, 0), 0, below_top)));
    size_t wanted = 0;
    for (size_t i = 0; i < count; i++)
        wanted += wanted_rows(search, &parts[i], below_top).lines > 0;
    if (wanted > FEW_PARTS)
        return descend_into_each(search, &whole, 1, below_top);
    return descend_into_each(search, parts, count, below_top);
}

static bool add_to_map(struct search *search, size_t count)
{
    const struct surveyed_part *parts = search->surveyor->room;
    TRY(survey(search, INFINITY, search->surveyor->room, count));
    for (const struct surveyed_part *part = parts; part < parts + count; part++)
        map_add(search->findings->map, region_row(&part->region, 0, 0), region_column(&part->region, 0, 0),
                part->summary.mismatches);
    return true;
}

// Surveys the share that each cell of the map has of the region.
static bool fill_map(struct search *search, struct region rows)
{
    struct map *map = search->findings->map;
    uint64_t end_row = rows.first_line + rows.lines;
    uint64_t end_column = rows.first_offset + rows.width;
    map_cover(map, end_row);
    size_t count = 0;
    for (uint64_t row = rows.first_line, below; row < end_row; row = below) {
        below = smaller(round_up(row + 1, map->cell_height), end_row);
        for (uint64_t column = rows.first_offset, beside; column < end_column; column = beside) {
            beside = smaller(round_up(column + 1, map->cell_width), end_column);
            if (count == search->surveyor->capacity) {
                TRY(add_to_map(search, count));
                count = 0;
            }
            search->surveyor->room[count++].region =
                as_stored(search, (struct region){false, row, column, below - row, beside - column});
        }
    }
    return add_to_map(search, count);
}

bool search_tiles(struct surveyor *surveyor, const struct tile *tiles, struct region region,
                  const struct pair_rules *rules, struct findings *findings, struct error *error)
{
    struct search search = {surveyor, tiles, rules, findings, empty_summary(), 0, error};
    struct surveyed_part *parts = surveyor->room;
    size_t count = cut(&search, region, surveyor->grain, parts);
    search.room_used = count;
    TRY(survey(&search, findings_bar(findings, place_of(&search, &region, 0, 0)), parts, count));
    for (size_t i = 0; i < count; i++)
        summary_merge(&search.goal, &parts[i].summary);
    findings_count(findings, &search.goal);

    if (wanted_rows(&search, &(struct surveyed_part){region, search.goal}, 0).lines)
        TRY(region.transposed ? descend_transposed(&search, region, parts, count)
                              : descend_into_each(&search, parts, count, 0));
    return !findings->map || !search.goal.mismatches || fill_map(&search, as_rows(region));
}
