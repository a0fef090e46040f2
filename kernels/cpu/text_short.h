// Converts GROUP cells at a time, if they are short: blanks, a minus, digits and a point, in 16 bytes.
//
// Each cell is loaded so that it ends where its 16-byte lane does. The fraction then moves up over the point,
// which leaves an integer that a double holds exactly; dividing it by a power of ten rounds once.
// parse_short_group() returns a bit for each cell that it has settled.
#pragma once

#include "cpu/text.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

#define LANE 16
#define MINUS_WEIGHT 64

// Multipliers that join neighbouring numbers of one, two and four digits.
#define JOIN_ONES (1 << 8 | 10)
#define JOIN_TWOS (1 << 16 | 100)
#define JOIN_FOURS (1 << 16 | 10000)

#define EXACT_POWERS 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15

// Masks with 16 bits for each of four lanes.
#define LANE_FIRSTS UINT64_C(0x0001000100010001)
#define LANE_LASTS UINT64_C(0x8000800080008000)

// A bit for each byte. `body` marks those of a cell that are no blanks.
struct classes {
    uint64_t body, digits, points, minuses;
};

// The bytes that break the form, in lanes whose first and last bytes are given.
PORTABLE uint64_t find_flaws(struct classes found, uint64_t firsts, uint64_t lasts)
{
    uint64_t after_body = found.body << 1 & ~firsts;
    uint64_t second_points = found.points & ((found.points | lasts) - firsts);
    return (after_body & (found.minuses | ~found.body)) |
           (found.body & ~(found.digits | found.points | found.minuses)) | second_points |
           (lasts & ~found.digits) | (firsts & (found.digits | found.points));
}

// Sets each lane's last bit if it has any.
PORTABLE uint64_t any_in_lane(uint64_t bits)
{
    return (((bits & ~LANE_LASTS) + ~LANE_LASTS) | bits) & LANE_LASTS;
}

#if defined(__AVX512BW__)
#define GROUP 8

PORTABLE __m512i repeat_in_bytes(__m256i sizes)
{
    return _mm512_castsi256_si512(_mm256_mullo_epi32(sizes, _mm256_set1_epi32(0x01010101)));
}

PORTABLE struct classes classify(__m512i bytes, __mmask64 inside, char point)
{
    __mmask64 body = _mm512_mask_cmpneq_epi8_mask(inside, bytes, _mm512_set1_epi8(' '));
    __m512i digits = _mm512_sub_epi8(bytes, _mm512_set1_epi8('0'));
    return (struct classes){body, _mm512_mask_cmplt_epu8_mask(body, digits, _mm512_set1_epi8(10)),
                            _mm512_mask_cmpeq_epi8_mask(body, bytes, _mm512_set1_epi8(point)),
                            _mm512_mask_cmpeq_epi8_mask(body, bytes, _mm512_set1_epi8('-'))};
}

PORTABLE __m512i join_to_fours(__m512i digits)
{
    return _mm512_madd_epi16(_mm512_maddubs_epi16(digits, _mm512_set1_epi16(JOIN_ONES)),
                             _mm512_set1_epi32(JOIN_TWOS));
}

// Each 16 bytes of the result hold a number from `even` and one from `odd`.
PORTABLE __m512i join_to_sixteens(__m512i even, __m512i odd)
{
    __m512i eights = _mm512_madd_epi16(_mm512_packus_epi32(even, odd), _mm512_set1_epi32(JOIN_FOURS));
    return _mm512_add_epi64(_mm512_mul_epu32(eights, _mm512_set1_epi64(100000000)),
                            _mm512_srli_epi64(eights, 32));
}

struct lanes {
    __m512i fours;  // numbers of four digits
    __m512i traits; // in each half: the bytes from the point on, and MINUS_WEIGHT for a minus
    uint64_t flawed;
};

// Every second cell from `first`. Each of `sizes` is repeated in its four bytes.
PORTABLE struct lanes read_lanes(const char *text, const uint32_t *ends, __m512i sizes, int first, char point)
{
    text -= LANE;
    __m512i bytes = _mm512_castsi128_si512(_mm_loadu_si128((const void *)(text + ends[first])));
    bytes = _mm512_inserti32x4(bytes, _mm_loadu_si128((const void *)(text + ends[first + 2])), 1);
    bytes = _mm512_inserti32x4(bytes, _mm_loadu_si128((const void *)(text + ends[first + 4])), 2);
    bytes = _mm512_inserti32x4(bytes, _mm_loadu_si128((const void *)(text + ends[first + 6])), 3);
    __m512i cell_of_lane = _mm512_setr_epi32(0, 0, 0, 0, 2, 2, 2, 2, 4, 4, 4, 4, 6, 6, 6, 6);
    __m512i size = _mm512_permutexvar_epi32(_mm512_add_epi32(cell_of_lane, _mm512_set1_epi32(first)), sizes);
    __m512i from_end =
        _mm512_broadcast_i32x4(_mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));

    struct classes found = classify(bytes, _mm512_cmplt_epu8_mask(from_end, size), point);
    __mmask64 from_point = (LANE_LASTS - (found.points & ~LANE_LASTS)) ^ LANE_LASTS;

    __m512i digits = _mm512_maskz_sub_epi8(found.digits, bytes, _mm512_set1_epi8('0'));
    digits = _mm512_mask_mov_epi8(digits, from_point, _mm512_bsrli_epi128(digits, 1));
    __m512i weights = _mm512_mask_mov_epi8(_mm512_maskz_mov_epi8(from_point, _mm512_set1_epi8(1)),
                                           found.minuses, _mm512_set1_epi8(MINUS_WEIGHT));
    return (struct lanes){join_to_fours(digits), _mm512_sad_epu8(weights, _mm512_setzero_si512()),
                          any_in_lane(find_flaws(found, LANE_FIRSTS, LANE_LASTS))};
}

PORTABLE unsigned parse_short_group(const char *text, struct cells cells, char point, double *values,
                                    uint8_t *kinds)
{
    static const double powers[] = {EXACT_POWERS};
    __m256i ends = _mm256_loadu_si256((const void *)cells.ends);
    __m256i sizes = _mm256_sub_epi32(ends, _mm256_loadu_si256((const void *)cells.starts));
    __mmask8 fitting = _mm256_cmple_epu32_mask(sizes, _mm256_set1_epi32(LANE));
    if (!fitting || _mm256_cmplt_epu32_mask(ends, _mm256_set1_epi32(LANE)))
        return 0;
    __m512i repeated = repeat_in_bytes(sizes);
    struct lanes even = read_lanes(text, cells.ends, repeated, 0, point);
    struct lanes odd = read_lanes(text, cells.ends, repeated, 1, point);

    __m512i integers = join_to_sixteens(even.fours, odd.fours);
    __m512i traits = _mm512_add_epi64(_mm512_unpacklo_epi64(even.traits, odd.traits),
                                      _mm512_unpackhi_epi64(even.traits, odd.traits));
    __m512d divisors = _mm512_permutex2var_pd(_mm512_loadu_pd(powers), traits, _mm512_loadu_pd(powers + 8));
    __m512d numbers = _mm512_div_pd(_mm512_cvtepi64_pd(integers), divisors);

    // Subtracting from zero keeps the integer -0 positive.
    __mmask8 has_point = _mm512_test_epi64_mask(traits, _mm512_set1_epi64(MINUS_WEIGHT - 1));
    __mmask8 negative = _mm512_test_epi64_mask(traits, _mm512_set1_epi64(MINUS_WEIGHT));
    numbers =
        _mm512_mask_sub_pd(numbers, negative, _mm512_maskz_mov_pd(has_point, _mm512_set1_pd(-0.0)), numbers);
    __mmask8 empty = _mm256_testn_epi32_mask(sizes, sizes);
    _mm512_storeu_pd(values, _mm512_mask_mov_pd(numbers, empty, _mm512_set1_pd(NAN)));
    _mm_storel_epi64((void *)kinds,
                     _mm_mask_mov_epi8(_mm_maskz_mov_epi8(has_point, _mm_set1_epi8(CELL_FLOAT)), empty,
                                       _mm_set1_epi8(CELL_MISSING)));
    uint64_t flawed = _pext_u64(even.flawed >> 8 | odd.flawed, LANE_LASTS >> 8 | LANE_LASTS);
    return (fitting & ~(unsigned)flawed) | empty;
}

#elif defined(__AVX2__)
#define GROUP 4

struct lanes {
    __m256i fours, traits; // as above
    struct classes found;
};

PORTABLE uint64_t mask_of(__m256i bytes)
{
    return (uint32_t)_mm256_movemask_epi8(bytes);
}

// Cells `first` and `first` + 2. Each of `sizes` is repeated in its four bytes.
PORTABLE struct lanes read_lanes(const char *text, const uint32_t *ends, __m256i sizes, int first, char point)
{
    text -= LANE;
    __m256i bytes =
        _mm256_loadu2_m128i((const void *)(text + ends[first + 2]), (const void *)(text + ends[first]));
    __m256i size = _mm256_permutevar8x32_epi32(
        sizes, _mm256_add_epi32(_mm256_setr_epi32(0, 0, 0, 0, 2, 2, 2, 2), _mm256_set1_epi32(first)));
    __m256i from_end =
        _mm256_broadcastsi128_si256(_mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    __m256i body = _mm256_andnot_si256(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(' ')),
                                       _mm256_cmpgt_epi8(size, from_end));
    bytes = _mm256_and_si256(bytes, body);
    __m256i digits = _mm256_sub_epi8(bytes, _mm256_set1_epi8('0'));
    __m256i is_digit = _mm256_cmpeq_epi8(_mm256_min_epu8(digits, _mm256_set1_epi8(9)), digits);
    __m256i points = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(point));
    __m256i minuses = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('-'));

    // Negating a half sets its bytes from the point on; the first half's last byte then fills the second.
    __m256i from_point = _mm256_or_si256(points, _mm256_sub_epi64(_mm256_setzero_si256(), points));
    from_point = _mm256_or_si256(
        from_point, _mm256_bslli_epi128(_mm256_cmpgt_epi64(_mm256_setzero_si256(), from_point), 8));
    digits = _mm256_and_si256(digits, is_digit);
    digits = _mm256_blendv_epi8(digits, _mm256_bsrli_epi128(digits, 1), from_point);
    __m256i weights = _mm256_or_si256(_mm256_abs_epi8(from_point),
                                      _mm256_and_si256(minuses, _mm256_set1_epi8(MINUS_WEIGHT)));
    return (struct lanes){_mm256_madd_epi16(_mm256_maddubs_epi16(digits, _mm256_set1_epi16(JOIN_ONES)),
                                            _mm256_set1_epi32(JOIN_TWOS)),
                          _mm256_sad_epu8(weights, _mm256_setzero_si256()),
                          {mask_of(body), mask_of(is_digit), mask_of(points), mask_of(minuses)}};
}

PORTABLE unsigned parse_short_group(const char *text, struct cells cells, char point, double *values,
                                    uint8_t *kinds)
{
    static const double powers[] = {EXACT_POWERS};
    __m128i ends = _mm_loadu_si128((const void *)cells.ends);
    __m128i sizes = _mm_sub_epi32(ends, _mm_loadu_si128((const void *)cells.starts));
    unsigned fitting =
        (unsigned)_mm_movemask_ps(_mm_castsi128_ps(_mm_cmplt_epi32(sizes, _mm_set1_epi32(LANE + 1))));
    if (!fitting || _mm_movemask_epi8(_mm_cmplt_epi32(ends, _mm_set1_epi32(LANE))))
        return 0;
    __m256i repeated = _mm256_castsi128_si256(_mm_mullo_epi32(sizes, _mm_set1_epi32(0x01010101)));
    struct lanes even = read_lanes(text, cells.ends, repeated, 0, point);
    struct lanes odd = read_lanes(text, cells.ends, repeated, 1, point);

    __m256i eights =
        _mm256_madd_epi16(_mm256_packus_epi32(even.fours, odd.fours), _mm256_set1_epi32(JOIN_FOURS));
    __m256i halves = _mm256_permutevar8x32_epi32(eights, _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7));
    __m256d integers =
        _mm256_fmadd_pd(_mm256_cvtepi32_pd(_mm256_castsi256_si128(halves)), _mm256_set1_pd(1e8),
                        _mm256_cvtepi32_pd(_mm256_extracti128_si256(halves, 1)));
    __m256i traits = _mm256_add_epi64(_mm256_unpacklo_epi64(even.traits, odd.traits),
                                      _mm256_unpackhi_epi64(even.traits, odd.traits));
    __m256i places = _mm256_and_si256(traits, _mm256_set1_epi64x(LANE - 1));
    __m256d numbers = _mm256_div_pd(integers, _mm256_i64gather_pd(powers, places, sizeof *powers));

    // Subtracting from zero keeps the integer -0 positive.
    __m256d has_point = _mm256_castsi256_pd(_mm256_cmpgt_epi64(places, _mm256_setzero_si256()));
    __m256d negated = _mm256_sub_pd(_mm256_and_pd(has_point, _mm256_set1_pd(-0.0)), numbers);
    __m256i negative = _mm256_slli_epi64(traits, 63 - __builtin_ctz(MINUS_WEIGHT));
    _mm256_storeu_pd(values, _mm256_blendv_pd(numbers, negated, _mm256_castsi256_pd(negative)));
    uint32_t four_kinds = ((unsigned)_mm256_movemask_pd(has_point) * 0x204081 & 0x01010101) * CELL_FLOAT;
    memcpy(kinds, &four_kinds, sizeof four_kinds);

    // The lanes stand in the order 0, 2, 1, 3.
    struct classes found = {
        even.found.body | odd.found.body << 32, even.found.digits | odd.found.digits << 32,
        even.found.points | odd.found.points << 32, even.found.minuses | odd.found.minuses << 32};
    uint64_t flawed = any_in_lane(find_flaws(found, LANE_FIRSTS, LANE_LASTS));
    return fitting &
           ~(unsigned)((flawed >> 15 & 1) | (flawed >> 29 & 4) | (flawed >> 46 & 2) | (flawed >> 60 & 8));
}

#else
#define GROUP 64

PORTABLE unsigned parse_short_group(const char *, struct cells, char, const double *, const uint8_t *)
{
    return 0;
}
#endif
