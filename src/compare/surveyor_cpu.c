#include "compare/surveyor.h"
#include "cpu/compare.h"
#include "cpu/convert.h"

// Shorter lines are gathered into runs.
#define SHORT_LINE 128
#define GATHERED_ELEMENTS 1024

static struct span spelling_at(const struct tile *tile, size_t line, size_t offset)
{
    return tile->spellings ? tile->spellings[line * tile->stride + offset] : (struct span){};
}

struct summary judge_at(const struct tile *tiles, size_t line, size_t offset, const struct pair_rules *rules,
                        struct cell *cells)
{
    struct span texts[] = {spelling_at(&tiles[ACTUAL], line, offset),
                           spelling_at(&tiles[EXPECTED], line, offset)};
    for (int side = 0; side < 2; side++) {
        struct number number = tile_number(&tiles[side], line, offset);
        // Against a number, a cell of a text column is the number that it spells, if that is held exactly.
        bool is_text = texts[side].data && (texts[!side].data || !(fabs(number.value) < 0x1p63));
        cells[side] = is_text ? (struct cell){CELL_TEXT, .text = texts[side]}
                              : (struct cell){CELL_FLOAT, .number = number};
    }
    return judge_cells(cells, have_same_bits(tiles, line, offset), rules);
}

// Whether the kernels may take the tile, as they can most columns of a table that has text or long integers.
static bool is_plain(const struct tile *tile)
{
    for (size_t line = 0; (tile->residues || tile->spellings) && line < tile->region.lines; line++)
        for (size_t at = line * tile->stride; at < line * tile->stride + tile->region.width; at++)
            TRY(!(tile->residues && tile->residues[at]) && !(tile->spellings && tile->spellings[at].data));
    return true;
}

// Such a pair adds nothing to a summary. Long integers, which take the slow way, mostly are.
static bool is_same_number(const struct tile *tiles, size_t line, size_t offset)
{
    return !spelling_at(&tiles[ACTUAL], line, offset).data &&
           !spelling_at(&tiles[EXPECTED], line, offset).data && have_same_bits(tiles, line, offset) &&
           number_equal(tile_number(&tiles[ACTUAL], line, offset),
                        tile_number(&tiles[EXPECTED], line, offset));
}

static void survey_one_by_one(const struct tile *tiles, const struct pair_rules *rules,
                              struct summary *summary)
{
    for (size_t line = 0; line < tiles->region.lines; line++)
        for (size_t offset = 0; offset < tiles->region.width; offset++) {
            if (is_same_number(tiles, line, offset))
                continue;
            struct cell cells[2];
            struct summary pair = judge_at(tiles, line, offset, rules, cells);
            summary_merge(summary, &pair);
        }
}

static void survey_gathered(const struct tile *tiles, const struct pair_rules *rules, double *bar,
                            struct summary *summary)
{
    size_t size = dtype_size(tiles->dtype);
    size_t width = tiles->region.width;
    size_t step = GATHERED_ELEMENTS / width;
    for (size_t line = 0; line < tiles->region.lines; line += step) {
        alignas(64) char runs[2][GATHERED_ELEMENTS * sizeof(double)];
        size_t lines = smaller(step, tiles->region.lines - line);
        for (int side = 0; side < 2; side++)
            convert_kernels(tiles->dtype)
                ->gather(tile_line(&tiles[side], line), tiles[side].stride * size, size, lines, width,
                         runs[side], width);
        compare_kernels(tiles->dtype)
            ->survey(runs[ACTUAL], runs[EXPECTED], lines * width, rules, bar, summary);
    }
}

static void survey_part(const struct tile *tiles, const struct pair_rules *rules, double bar,
                        struct summary *summary)
{
    const struct compare_kernels *kernels = compare_kernels(tiles->dtype);
    size_t lines = tiles->region.lines;
    size_t width = tiles->region.width;
    if (!is_plain(&tiles[ACTUAL]) || !is_plain(&tiles[EXPECTED]))
        survey_one_by_one(tiles, rules, summary);
    else if (lines == 1 || (tiles[ACTUAL].stride == width && tiles[EXPECTED].stride == width))
        kernels->survey(tiles[ACTUAL].data, tiles[EXPECTED].data, lines * width, rules, &bar, summary);
    else if (width < SHORT_LINE)
        survey_gathered(tiles, rules, &bar, summary);
    else
        for (size_t line = 0; line < lines; line++)
            kernels->survey(tile_line(&tiles[ACTUAL], line), tile_line(&tiles[EXPECTED], line), width, rules,
                            &bar, summary);
}

static bool survey(struct surveyor *, const struct tile *tiles, const struct pair_rules *rules, double bar,
                   struct surveyed_part *parts, size_t count, struct error *)
{
    for (struct surveyed_part *part = parts; part < parts + count; part++) {
        struct tile cropped[] = {tile_crop(&tiles[ACTUAL], part->region),
                                 tile_crop(&tiles[EXPECTED], part->region)};
        part->summary = empty_summary();
        survey_part(cropped, rules, bar, &part->summary);
        if (part->summary.worst[METRIC_RELATIVE].value > bar)
            bar = nextafter(part->summary.worst[METRIC_RELATIVE].value, 0);
    }
    return true;
}

struct surveyor cpu_surveyor(struct surveyed_part room[CPU_SURVEY_CAPACITY])
{
    return (struct surveyor){.survey = survey,
                             .room = room,
                             .capacity = CPU_SURVEY_CAPACITY,
                             .fan_out = 32,
                             .grain = 4096,
                             .leaf = 64};
}
