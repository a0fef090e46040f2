// Getting a matrix onto the card, and what is measured there.
#include <stdlib.h>

#include "cases.h"
#include "common/lu_order.h"

TestSuite(gpu_lu_entries, .init = require_gpu);

enum { N = 77 };

static void put_in_pieces(struct gpu_lu *lu, const struct tile *whole)
{
    enum { LINES = 35, WIDTH = 40 };
    struct error error;
    for (size_t line = 0; line < N; line += LINES)
        for (size_t offset = 0; offset < N; offset += WIDTH) {
            struct region part = {whole->region.transposed, line, offset, smaller(LINES, N - line),
                                  smaller(WIDTH, N - offset)};
            struct tile piece = tile_crop(whole, part);
            assert_ok(gpu_lu_put_host_tile(lu, &piece, &error));
        }
}

Test(gpu_lu_entries, tiles_of_every_type_and_order)
{
    static uint64_t bits[N * N];
    static double expected[N * N];
    uint64_t seed = 1;
    for (size_t at = 0; at < N * N; at++)
        bits[at] = random_bits(&seed) & 0xbfffbfffbfffbfff; // finite in every type
    struct gpu_lu *lu = put_on_card(expected, N, N, 0);
    for (int dtype = 0; dtype < DTYPE_COUNT; dtype++)
        for (int transposed = 0; transposed < 2; transposed++) {
            put_in_pieces(lu, &(struct tile){{transposed, 0, 0, N, N}, dtype, N, bits, nullptr, nullptr});
            for (size_t at = 0; at < N * N; at++)
                expected[at] = number_load(bits, transposed ? at % N * N + at / N : at, dtype).value;
            double *actual = get_from_card(lu, N);
            assert_same_bits(actual, expected, N * N, "entries");
            free(actual);
        }
    gpu_lu_free(lu);
}

Test(gpu_lu_entries, survey_and_norms)
{
    double *entries = make_matrix(MATRIX_RANDOM, N, N), largest = 0;
    double sums[2][N] = {}, probes[2][N] = {};
    for (size_t at = 0; at < N * N; at++) {
        largest = fmax(largest, fabs(entries[at] *= 0x1p-20));
        sums[0][at % N] += fabs(8 * entries[at]);
        probes[0][at % N] = fma(lu_probe(at / N), 8 * entries[at], probes[0][at % N]);
    }
    struct gpu_lu *lu = put_on_card(entries, N, N, 0);
    struct error error;
    struct gpu_lu_survey survey;
    assert_ok(gpu_lu_survey(lu, &survey, &error));
    cr_assert(survey.first_non_finite == UINT64_MAX && survey.largest == largest);
    assert_ok(gpu_lu_column_norms(lu, 8, sums[1], probes[1], &error));
    assert_same_bits(sums[1], sums[0], N, "sums");
    assert_same_bits(probes[1], probes[0], N, "probes");

    // L's entries are far larger than U's here, and must not count.
    factor_on_card(lu, N);
    double *factors = get_from_card(lu, N);
    largest = 0;
    for (size_t at = 0; at < N * N; at++)
        largest = at % N >= at / N ? fmax(largest, fabs(factors[at])) : largest;
    assert_ok(gpu_lu_survey(lu, &survey, &error));
    cr_assert(survey.first_non_finite == UINT64_MAX && survey.largest == largest);
    gpu_lu_free(lu);

    entries[3 * N + 70] = -INFINITY;
    entries[3 * N + 71] = entries[4 * N] = NAN;
    lu = put_on_card(entries, N, N, 0);
    assert_ok(gpu_lu_survey(lu, &survey, &error));
    cr_assert(survey.first_non_finite == 3 * N + 70 && survey.non_finite == -INFINITY);
    gpu_lu_free(lu);
    free(factors);
    free(entries);
}

Test(gpu_lu_entries, no_room_is_told_apart)
{
    static const size_t SIZES[][2] = {{1 << 20, 0}, {SIZE_MAX, 0}, {1000, 1 << 30}, {1000, SIZE_MAX}};
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        struct error error;
        cr_assert_null(gpu_lu_create(SIZES[i][0], SIZES[i][1], &error));
        cr_assert(strstr(error.message, "no room"), "%s", error.message);
    }
    gpu_lu_free(put_on_card(&(double){1}, 1, 1, 0));
}
