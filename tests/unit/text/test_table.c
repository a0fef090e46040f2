// Random tables, whose values are known, read in every way: any chunk size, thread count, engine and source.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "../support/support.h"
#include "base/log.h"
#include "cpu/isa.h"
#include "input/text/table.h"
#include "outcome.h"

struct maker {
    uint64_t seed;
    FILE *file;
    char *text;
    size_t size;
    const char *delimiter, *line_break;
    bool is_plain, has_labels;
    size_t rows, columns;
    uint64_t line;
    struct outcome expected;
};

static bool one_in(struct maker *maker, uint64_t odds)
{
    return !random_below(&maker->seed, odds);
}

static void end_line(struct maker *maker)
{
    fputs(maker->line_break, maker->file);
    maker->line++;
}

// Even columns hold integers, so that a late fraction shows.
static struct number write_number(struct maker *maker, size_t row, size_t column)
{
    static const char *const forms[] = {"%.4f", "%.16e", "%.3E", "%.30f"};
    static const char *const missing[] = {"NA", "nan", "-", "?", "-999", "None"};
    if (row > 1 && one_in(maker, 20)) {
        bool may_be_empty = maker->columns > 1 && *maker->delimiter != ' ' && row + 1 < maker->rows;
        if (!may_be_empty || one_in(maker, 2))
            fputs(missing[random_below(&maker->seed, COUNT_OF(missing))], maker->file);
        return number_from_double(NAN);
    }
    if (column % 2 == 0 && !(column == 2 && row + 1 == maker->rows)) {
        int64_t integer = (int64_t)random_bits(&maker->seed) >>
                          ((maker->is_plain ? 11 : 0) + random_below(&maker->seed, 50));
        fprintf(maker->file, "%" PRId64, integer &= ~1);
        return number_from_int64(integer);
    }
    char spelled[64];
    snprintf(spelled, sizeof spelled, forms[random_below(&maker->seed, COUNT_OF(forms) - maker->is_plain)],
             (random_unit(&maker->seed) - 0.4) * 1000);
    fprintf(maker->file, !maker->is_plain && one_in(maker, 30) ? "\"%s\"" : "%s", spelled);
    maker->expected.float_columns |= column < 64 ? (uint64_t)1 << column : 0;
    return number_from_double(strtod(spelled, nullptr));
}

static void write_label(struct maker *maker)
{
    static const char *const labels[] = {"north", "x5\"", "\"a,\"\"b\"\"\"", "\"a\n1,2\n\"",
                                         "\",\n#\"\"\n\n,\""};
    const char *label = labels[random_below(&maker->seed, maker->is_plain ? 1 : COUNT_OF(labels))];
    fprintf(maker->file, "%s%s", label, maker->delimiter);
    for (; *label; label++)
        maker->line += *label == '\n';
}

static void write_row(struct maker *maker, size_t row, bool is_faulty)
{
    uint64_t first_line = maker->line;
    if (maker->has_labels)
        write_label(maker);
    for (size_t column = 0; column < maker->columns; column++) {
        fputs(column ? maker->delimiter : "", maker->file);
        maker->expected.cells[row * maker->columns + column] = write_number(maker, row, column);
    }
    if (is_faulty) {
        bool is_too_wide = one_in(maker, 2);
        fprintf(maker->file, "%sx", is_too_wide ? maker->delimiter : "");
        if (maker->expected.succeeded)
            maker->expected.error.line = is_too_wide ? first_line : maker->line;
        maker->expected.succeeded = false;
    }
}

static void make_table(struct maker *maker, size_t most_cells, bool has_faults)
{
    static const char *const delimiters[] = {",", ", ", "\t", ";", "|", " ", "   "};
    static const char *const line_breaks[] = {"\n", "\r\n", "\r"};
    maker->delimiter = delimiters[random_below(&maker->seed, COUNT_OF(delimiters))];
    maker->line_break = line_breaks[random_below(&maker->seed, COUNT_OF(line_breaks))];
    maker->has_labels = one_in(maker, 2);
    maker->columns = 1 + random_below(&maker->seed, one_in(maker, 5) ? most_cells / 8 : 5);
    maker->rows = 8 + random_below(&maker->seed, most_cells / maker->columns);
    maker->expected = (struct outcome){true, .rows = maker->rows, .columns = maker->columns,
                                       .cells = calloc(maker->rows * maker->columns, sizeof(struct number))};
    maker->file = open_memstream(&maker->text, &maker->size);
    maker->line = 1;
    for (size_t column = 0; column < maker->columns + maker->has_labels; column++)
        fprintf(maker->file, "%sc%zu", column ? maker->delimiter : "", column);
    for (size_t row = 0; row < maker->rows; row++) {
        end_line(maker);
        while (one_in(maker, 30)) {
            fputs(maker->is_plain ? "" : one_in(maker, 2) ? "  " : "# it is 5\" long", maker->file);
            end_line(maker);
        }
        write_row(maker, row, has_faults && row > 5 && one_in(maker, maker->rows / 3));
    }
    for (uint64_t i = random_below(&maker->seed, 4); i; i--) {
        end_line(maker);
        fputs(maker->columns > 1 && one_in(maker, 2) ? maker->delimiter : "", maker->file);
    }
    fclose(maker->file);
}

static struct way random_way(uint64_t *seed, enum device device, size_t size)
{
    size_t smallest = device == DEVICE_GPU ? size / 40 + 1 : 1;
    size_t chunk_bytes = smallest + random_below(seed, 1 + (size >> random_below(seed, 10)));
    isa_cap((enum isa)random_below(seed, 3));
    return (struct way){{device, 1 + (unsigned)random_below(seed, 4), .chunk_bytes = chunk_bytes},
                        !random_below(seed, 3)};
}

// Every way must give what one chunk on the CPU gives, which is returned.
static struct outcome read_in_many_ways(struct span text, const struct read_options *options,
                                        const struct declared_table *declared, enum device device,
                                        uint64_t *seed)
{
    struct outcome whole = read_table(text, options, declared,
                                      &(struct way){.engine = {DEVICE_CPU, 1, .chunk_bytes = 16 * MIB}});
    for (int i = 0; i < 3; i++) {
        struct way way = random_way(seed, device, text.size);
        struct outcome outcome = read_table(text, options, declared, &way);
        cr_assert(outcomes_agree(&whole, &outcome),
                  "chunks of %" PRIu64 ", piped %d: %" PRIu64 ": %s, not %" PRIu64 ": %s\n%.*s",
                  way.engine.chunk_bytes, way.is_piped, outcome.error.line, outcome.error.message,
                  whole.error.line, whole.error.message, (int)smaller(text.size, 600), text.data);
        free(outcome.cells);
    }
    return whole;
}

static void check_known_tables(enum device device, int trials, size_t most_cells)
{
    struct maker maker = {.seed = most_cells};
    for (int trial = 0; trial < trials; trial++) {
        maker.is_plain = device == DEVICE_GPU ? trial % 4 : trial % 4 == 0;
        make_table(&maker, most_cells, trial % 3 == 0);
        struct outcome got =
            read_in_many_ways((struct span){maker.text, maker.size},
                              &(struct read_options){.missing_values = "-999"}, nullptr, device, &maker.seed);
        memcpy(maker.expected.error.message, got.error.message, sizeof got.error.message);
        cr_assert(outcomes_agree(&got, &maker.expected),
                  "trial %d: %" PRIu64 ": %s, not line %" PRIu64 "\n%.600s", trial, got.error.line,
                  got.error.message, maker.expected.error.line, maker.text);
        free(got.cells);
        free(maker.expected.cells);
        free(maker.text);
    }
}

static void check_damaged_tables(enum device device, int trials)
{
    static const struct read_options options[] = {
        {}, {.forbid_nan = true}, {.columns = "2,1"}, {.columns = "1,1"}, {.missing_values = "-999,x"}};
    struct maker maker = {.seed = 7};
    log_set_verbosity(VERBOSITY_QUIET);
    for (int trial = 0; trial < trials; trial++) {
        maker.is_plain = trial % 2;
        make_table(&maker, 120, false);
        for (int i = trial % 4; i; i--)
            maker.text[random_below(&maker.seed, maker.size)] =
                "\"\"\n\r#, \t.e-"[random_below(&maker.seed, 12)];
        free(read_in_many_ways((struct span){maker.text, maker.size}, &options[trial % COUNT_OF(options)],
                               nullptr, device, &maker.seed)
                 .cells);
        free(maker.expected.cells);
        free(maker.text);
    }
}

Test(text_tables, give_the_values_written_or_the_first_fault)
{
    check_known_tables(DEVICE_CPU, 400, 200);
    check_known_tables(DEVICE_CPU, 15, 20000);
}

Test(text_tables, read_alike_when_damaged)
{
    check_damaged_tables(DEVICE_CPU, 600);
}

Test(gpu_text_tables, small_enough_for_racecheck)
{
    require_gpu();
    check_known_tables(DEVICE_GPU, 12, 200);
    check_known_tables(DEVICE_GPU, 2, 5000);
}

Test(gpu_text_tables, read_as_on_the_cpu)
{
    require_gpu();
    check_known_tables(DEVICE_GPU, 100, 200);
    check_known_tables(DEVICE_GPU, 24, 50000);
    check_damaged_tables(DEVICE_GPU, 200);
}

static struct outcome read_declared(const char *text, uint64_t rows)
{
    static const struct column columns[] = {{.name = "x", .dtype = DTYPE_F32},
                                            {.name = "n", .dtype = DTYPE_U8}};
    uint64_t seed = 5;
    struct outcome outcome = {};
    for (int i = 0; i < 10; i++) {
        free(outcome.cells);
        outcome = read_in_many_ways((struct span){text, strlen(text)}, &(struct read_options){},
                                    &(struct declared_table){columns, 2, rows, 10}, DEVICE_CPU, &seed);
    }
    return outcome;
}

Test(text_tables, declared_cells_take_their_types)
{
    struct outcome outcome = read_declared("0.1 255\n16777217 0\n", 2);
    cr_assert(outcome.succeeded && outcome.rows == 2 && outcome.float_columns == 1, "%s",
              outcome.error.message);
    cr_assert(outcome.cells[0].value == 0.1F && outcome.cells[1].value == 255 &&
              outcome.cells[2].value == 16777216);
    free(outcome.cells);
}

Test(text_tables, declared_tables_refuse_what_breaks_the_declaration)
{
    static const struct {
        const char *text, *message;
        uint64_t line;
    } cases[] = {
        {"1 2\n3 256\n", "declared type", 11},
        {"1 2.5\n3 4\n", "declared type", 10},
        {"1 2\n3 4\n\n5 6\n", "more than the 2", 13},
        {"1.5 2\n\n", "after 1 of the 2", 0},
        {"    \n", "after 0 of the 2", 0},
        {"1 2\n3\n", "1 cell", 11},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome = read_declared(cases[i].text, 2);
        cr_assert(!outcome.succeeded && strstr(outcome.error.message, cases[i].message) &&
                      outcome.error.line == cases[i].line,
                  "case %zu: %s", i, outcome.error.message);
        free(outcome.cells);
    }
}
