// With AVX-512, converts GROUP cells at a time that are too long for text_short.h, or have an exponent.
//
// The mantissa stands in a lane of 32 bytes. Rounding is the first step of decimal_round(), with the upper
// half of the power; the cell in 300 or so that this does not decide is left unsettled.
#pragma once

#include "cpu/text_short.h"

#define LONG_LANE 32
#define LOOK_BACK 48 // bytes before a cell's end that may be read

#ifdef __AVX512BW__
#define LONG_FIRSTS UINT64_C(0x0000000100000001)
#define LONG_LASTS UINT64_C(0x8000000080000000)

// Within this, no product is subnormal or overflows.
#define LARGEST_EXPONENT 280

struct exponents {
    __m512i values, sizes; // 0 and 0 without one
    __mmask8 flawed;
};

PORTABLE __m512i keep_last_bytes(__m512i words, __m512i count)
{
    return _mm512_andnot_si512(_mm512_srlv_epi64(_mm512_set1_epi64(-1), _mm512_slli_epi64(count, 3)), words);
}

PORTABLE struct exponents read_exponents(const char *text, __m256i ends, __m256i sizes)
{
    __m512i zero = _mm512_setzero_si512();
    __m512i one = _mm512_set1_epi64(1);
    __m512i words = keep_last_bytes(_mm512_i32gather_epi64(ends, text - 8, 1), _mm512_cvtepu32_epi64(sizes));
    __mmask64 letters = _mm512_cmpeq_epi8_mask(_mm512_or_si512(words, _mm512_set1_epi8(' ' | ('d' ^ 'e'))),
                                               _mm512_set1_epi8('e'));
    if (!letters)
        return (struct exponents){zero, zero, 0};
    // Two letters give a size that takes one of them for a digit.
    __m512i size =
        _mm512_sad_epu8(_mm512_maskz_mov_epi8(letters, _mm512_set1_epi64(0x0102030405060708)), zero);
    __mmask8 present = _mm512_test_epi64_mask(size, size);
    __m512i sign =
        _mm512_srlv_epi64(words, _mm512_sub_epi64(_mm512_set1_epi64(72), _mm512_slli_epi64(size, 3)));
    sign = _mm512_and_si512(sign, _mm512_set1_epi64(0xff));
    __mmask8 negative = _mm512_cmpeq_epi64_mask(sign, _mm512_set1_epi64('-'));
    __m512i count = _mm512_maskz_sub_epi64(present, size, one);
    count = _mm512_mask_sub_epi64(count, negative | _mm512_cmpeq_epi64_mask(sign, _mm512_set1_epi64('+')),
                                  count, one);

    __m512i digits = keep_last_bytes(_mm512_sub_epi8(words, _mm512_set1_epi8('0')), count);
    __m512i excess = _mm512_subs_epu8(digits, _mm512_set1_epi8(9));
    __mmask8 flawed =
        _mm512_test_epi64_mask(excess, excess) |
        _mm512_mask_cmpge_epu64_mask(present, _mm512_sub_epi64(count, one), _mm512_set1_epi64(4));
    __m512i values = _mm512_srli_epi64(join_to_fours(digits), 32);
    return (struct exponents){_mm512_mask_sub_epi64(values, negative, zero, values),
                              _mm512_maskz_mov_epi64(~flawed, size), flawed};
}

// A byte for each cell.
struct mantissa_traits {
    uint64_t from_point; // the bytes from the point on
    uint64_t negative, flawed;
};

// Cells `first` and `first` + 2, as numbers of four digits. Each of `sizes` is repeated in its four bytes.
PORTABLE __m512i read_mantissas(const char *text, const uint32_t *ends, __m512i sizes, int first, char point,
                                struct mantissa_traits *traits)
{
    text -= LONG_LANE;
    __m512i bytes =
        _mm512_inserti64x4(_mm512_castsi256_si512(_mm256_loadu_si256((const void *)(text + ends[first]))),
                           _mm256_loadu_si256((const void *)(text + ends[first + 2])), 1);
    __m512i cell_of_lane = _mm512_mask_set1_epi32(_mm512_set1_epi32(first), 0xff00, first + 2);
    __m512i from_end = _mm512_broadcast_i64x4(
        _mm256_set_epi64x(0x0001020304050607, 0x08090a0b0c0d0e0f, 0x1011121314151617, 0x18191a1b1c1d1e1f));
    struct classes found = classify(
        bytes, _mm512_cmplt_epu8_mask(from_end, _mm512_permutexvar_epi32(cell_of_lane, sizes)), point);
    uint64_t flaws = find_flaws(found, LONG_FIRSTS, LONG_LASTS);
    uint64_t from_point = (LONG_LASTS - (found.points & ~LONG_LASTS)) ^ LONG_LASTS;
    for (int half = 0; half < 2; half++) {
        int shift = 8 * (first + 2 * half);
        traits->from_point |= (uint64_t)__builtin_popcount((uint32_t)(from_point >> 32 * half)) << shift;
        traits->negative |= (uint64_t)((uint32_t)(found.minuses >> 32 * half) != 0) << shift;
        traits->flawed |= (uint64_t)((uint32_t)(flaws >> 32 * half) != 0) << shift;
    }

    // Here the digits before the point move over it, since there is no room for another zero.
    uint64_t has_point = from_point & LONG_LASTS;
    uint64_t up_to_point = (((has_point << 1) - (has_point >> 31)) & ~from_point) | found.points;
    __m512i digits = _mm512_maskz_sub_epi8(found.digits, bytes, _mm512_set1_epi8('0'));
    __m512i moved = _mm512_alignr_epi8(digits, _mm512_alignr_epi64(digits, digits, 6), 15);
    return join_to_fours(_mm512_mask_mov_epi8(digits, up_to_point & ~LONG_FIRSTS, moved));
}

// Clears the bits of `*settled` where the result is not certain.
PORTABLE __m512d round_group(__m512i digits, __m512i exponents, __mmask8 *settled)
{
    *settled &= _mm512_cmple_epi64_mask(_mm512_abs_epi64(exponents), _mm512_set1_epi64(LARGEST_EXPONENT));
    __m512i power =
        _mm512_mask_i64gather_epi64(_mm512_setzero_si512(), *settled, _mm512_add_epi64(exponents, exponents),
                                    &powers_of_ten[-LOWEST_POWER].high, 8);
    __m512d truncated = _mm512_cvt_roundepu64_pd(digits, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
    __m512i zeros =
        _mm512_sub_epi64(_mm512_set1_epi64(1023 + 63), _mm512_srli_epi64(_mm512_castpd_si512(truncated), 52));
    digits = _mm512_sllv_epi64(digits, zeros);

    // The product's upper word, short by less than four.
    __m512i digits_high = _mm512_srli_epi64(digits, 32);
    __m512i power_high = _mm512_srli_epi64(power, 32);
    __m512i product = _mm512_add_epi64(_mm512_srli_epi64(_mm512_mul_epu32(digits_high, power), 32),
                                       _mm512_srli_epi64(_mm512_mul_epu32(digits, power_high), 32));
    product = _mm512_add_epi64(product, _mm512_mul_epu32(digits_high, power_high));
    __m512d rounded = _mm512_cvtepu64_pd(product);
    __m512i most =
        _mm512_mask_add_epi64(product, _mm512_test_epi64_mask(digits, digits), product, _mm512_set1_epi64(4));
    *settled &= _mm512_cmpeq_pd_mask(rounded, _mm512_cvtepu64_pd(most));

    __m512i twos = _mm512_srai_epi64(_mm512_mul_epi32(exponents, _mm512_set1_epi64(LOG2_OF_TEN)), 16);
    return _mm512_scalef_pd(
        rounded, _mm512_cvtepi64_pd(_mm512_sub_epi64(_mm512_add_epi64(twos, _mm512_set1_epi64(1)), zeros)));
}

PORTABLE __mmask8 bytes_to_mask(uint64_t bytes)
{
    return (__mmask8)_pext_u64(bytes, 0x0101010101010101);
}

// A group of cells, between the steps.
struct group {
    size_t first;
    __mmask8 settled, negative, has_exponent;
    uint32_t ends[GROUP]; // of the mantissas
    __m512i sizes, digits, exponents;
};

PORTABLE void take_exponents(const char *text, struct cells cells, struct group *group)
{
    __m256i ends = _mm256_loadu_si256((const void *)cells.ends);
    __m256i sizes = _mm256_sub_epi32(ends, _mm256_loadu_si256((const void *)cells.starts));
    struct exponents exponents = read_exponents(text, ends, sizes);
    __m256i taken = _mm512_cvtepi64_epi32(exponents.sizes);
    _mm256_storeu_si256((void *)group->ends, _mm256_sub_epi32(ends, taken));
    sizes = _mm256_sub_epi32(sizes, taken);
    group->settled &= ~exponents.flawed & _mm256_cmple_epu32_mask(sizes, _mm256_set1_epi32(LONG_LANE));
    group->has_exponent = _mm256_test_epi32_mask(taken, taken);
    group->sizes = repeat_in_bytes(sizes);
    group->exponents = exponents.values;
}

// Integers are left unsettled, since they must stay exact.
PORTABLE void take_mantissas(const char *text, char point, struct group *group)
{
    struct mantissa_traits traits = {};
    __m512i halves[2];
#pragma GCC unroll 2
    for (int half = 0; half < 2; half++)
        halves[half] =
            join_to_sixteens(read_mantissas(text, group->ends, group->sizes, 4 * half, point, &traits),
                             read_mantissas(text, group->ends, group->sizes, 4 * half + 1, point, &traits));
    __m512i upper = _mm512_shuffle_i64x2(halves[0], halves[1], _MM_SHUFFLE(2, 0, 2, 0));
    group->digits = _mm512_add_epi64(_mm512_mullo_epi64(upper, _mm512_set1_epi64(10000000000000000)),
                                     _mm512_shuffle_i64x2(halves[0], halves[1], _MM_SHUFFLE(3, 1, 3, 1)));
    __m512i from_point = _mm512_cvtepu8_epi64(_mm_cvtsi64_si128((int64_t)traits.from_point));
    group->exponents = _mm512_sub_epi64(group->exponents, _mm512_subs_epu8(from_point, _mm512_set1_epi64(1)));
    group->negative = bytes_to_mask(traits.negative);
    group->settled &= ~bytes_to_mask(traits.flawed) &
                      _mm512_cmplt_epu64_mask(upper, _mm512_set1_epi64(1000)) &
                      (group->has_exponent | _mm512_test_epi64_mask(from_point, from_point));
}

// Settles some of the `wanted` among up to 64 cells, and returns which. Each step is a long chain, so it is
// taken for all the groups in turn, which the processor can overlap.
PORTABLE uint64_t parse_long_groups(const char *text, struct cells cells, size_t count, uint64_t wanted,
                                    char point, double *values, uint8_t *kinds)
{
    struct group groups[64 / GROUP];
    struct group *end = groups;
    for (size_t first = 0; first + GROUP <= count; first += GROUP) {
        end->first = first;
        end->settled = (__mmask8)(wanted >> first);
        __m256i ends = _mm256_loadu_si256((const void *)(cells.ends + first));
        if (__builtin_popcount(end->settled) > 1 &&
            !_mm256_cmplt_epu32_mask(ends, _mm256_set1_epi32(LOOK_BACK)))
            take_exponents(text, cells_from(cells, first), end++);
    }
    for (struct group *group = groups; group < end; group++)
        take_mantissas(text, point, group);
    uint64_t settled = 0;
    for (struct group *group = groups; group < end; group++) {
        __m512d numbers = round_group(group->digits, group->exponents, &group->settled);
        _mm512_mask_storeu_pd(values + group->first, group->settled,
                              _mm512_mask_or_pd(numbers, group->negative, numbers, _mm512_set1_pd(-0.0)));
        _mm_mask_storeu_epi8(kinds + group->first, group->settled, _mm_set1_epi8(CELL_FLOAT));
        settled |= (uint64_t)group->settled << group->first;
    }
    return settled;
}

#else
PORTABLE uint64_t parse_long_groups(const char *, struct cells, size_t, uint64_t, char, const double *,
                                    const uint8_t *)
{
    return 0;
}
#endif
