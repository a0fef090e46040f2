// Each step takes the cells that those before it leave: short numbers, several at a time; with AVX-512,
// longer ones too; with AVX2, one number in the register that ends where its cell does; and cell_parse().
#include "cpu/text_long.h"

struct parsed {
    double *value;
    int16_t *residue;
};

[[gnu::noinline]] static unsigned parse_any(struct span content, char point, struct parsed parsed)
{
    struct number number;
    enum cell_kind kind = cell_parse(content, point, powers_of_ten, &number);
    *parsed.value = number.value;
    *parsed.residue = number.residue;
    return kind;
}

#ifdef __AVX2__
// 32 bytes from `count` are zeros and then `count` ones.
static const uint64_t mask_window[8] = {0, 0, 0, 0, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};

PORTABLE __m256i last_bytes(size_t count)
{
    return _mm256_loadu_si256((const void *)((const char *)mask_window + count));
}

PORTABLE __m256i load_digits(const char *end, size_t size)
{
    __m256i bytes = _mm256_loadu_si256((const void *)(end - LONG_LANE));
    return _mm256_and_si256(_mm256_sub_epi8(bytes, _mm256_set1_epi8('0')), last_bytes(size));
}

PORTABLE uint32_t find_others(__m256i digits)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_adds_epu8(digits, _mm256_set1_epi8(0x80 - 10)));
}

// Without a branch, since signs are often random.
PORTABLE size_t is_sign(char c)
{
    return !((c - '+') & ~('-' - '+'));
}

// Takes an exponent of up to three digits off the end. `others` marks the bytes that are no digits.
PORTABLE bool take_exponent(const char **end, uint32_t *others, int64_t *exponent)
{
    size_t digit_count = _lzcnt_u32(*others);
    char sign = (*end)[-1 - (ptrdiff_t)digit_count];
    size_t size = digit_count + 1 + is_sign(sign);
    char letter = (char)((*end)[-(ptrdiff_t)size] | ' ');
    if (digit_count - 1 >= 3 || (letter != 'e' && letter != 'd'))
        return false;
    uint32_t last;
    memcpy(&last, *end - sizeof last, sizeof last);
    last &= 0x0f0f0f0fU << (32 - 8 * digit_count);
    int64_t magnitude = (last >> 8 & 0xff) * 100 + (last >> 16 & 0xff) * 10 + (last >> 24);
    *exponent = magnitude * (1 - 2 * (sign == '-'));
    *end -= size;
    *others <<= size;
    return true;
}

// Up to 32 bytes, with up to 19 significant digits.
PORTABLE unsigned parse_long(const char *start, const char *end, char point, struct parsed parsed)
{
    bool negative = *start == '-';
    start += is_sign(*start);
    if ((size_t)(end - start) - 1 >= LONG_LANE)
        return CELL_HARD;
    uint32_t others = find_others(load_digits(end, (size_t)(end - start)));
    bool is_integer = !others;
    int64_t exponent = 0;
    size_t after_point = _lzcnt_u32(others);
    if (others && end[-1 - (ptrdiff_t)after_point] != point) {
        if (!take_exponent(&end, &others, &exponent) || end <= start)
            return CELL_HARD;
        after_point = _lzcnt_u32(others);
    }
    size_t size = (size_t)(end - start);
    if (others && ((others & (others - 1)) || end[-1 - (ptrdiff_t)after_point] != point || size == 1))
        return CELL_HARD;
    exponent -= (int64_t)(after_point % LONG_LANE);

    __m256i digits =
        _mm256_blendv_epi8(load_digits(end - 1, size - 1), load_digits(end, size), last_bytes(after_point));
    __m256i fours = _mm256_madd_epi16(_mm256_maddubs_epi16(digits, _mm256_set1_epi16(JOIN_ONES)),
                                      _mm256_set1_epi32(JOIN_TWOS));
    __m128i eights =
        _mm_madd_epi16(_mm_packus_epi32(_mm256_castsi256_si128(fours), _mm256_extracti128_si256(fours, 1)),
                       _mm_set1_epi32(JOIN_FOURS));
    uint64_t upper = (uint64_t)_mm_cvtsi128_si64(eights);
    uint64_t lower = (uint64_t)_mm_extract_epi64(eights, 1);
    if ((uint32_t)upper || upper >> 32 >= 1000)
        return CELL_HARD;
    uint64_t magnitude =
        (upper >> 32) * UINT64_C(10000000000000000) + (uint32_t)lower * UINT64_C(100000000) + (lower >> 32);

    struct number number = {0, 0};
    if (is_integer ? !decimal_to_integer(magnitude, negative, &number)
                   : !decimal_round(magnitude, exponent, powers_of_ten, &number.value))
        return CELL_HARD;
    *parsed.value = double_from_bits(double_bits(number.value) | (uint64_t)(negative & !is_integer) << 63);
    *parsed.residue = number.residue;
    return is_integer ? cell_kind_of(DECIMAL_INTEGER, number) : CELL_FLOAT;
}

PORTABLE unsigned parse_in_place(const char *text, struct span content, char point, struct parsed parsed)
{
    const char *end = content.data + content.size;
    return content.size && end - text >= LOOK_BACK ? parse_long(content.data, end, point, parsed) : CELL_HARD;
}
#else
PORTABLE unsigned parse_in_place(const char *, struct span, char, struct parsed)
{
    return CELL_HARD;
}
#endif

PORTABLE unsigned parse_cell(const char *text, struct span cell, char point, struct parsed parsed)
{
    if (cell.size && (*cell.data <= '"' || cell.data[cell.size - 1] <= '"'))
        cell = cell_content(cell);
    unsigned kind = parse_in_place(text, cell, point, parsed);
    return kind != CELL_HARD ? kind : parse_any(cell, point, parsed);
}

static unsigned parse(const char *text, struct cells cells, size_t count, char point, double *values,
                      int16_t *residues, uint8_t *kinds)
{
    bool has_short = true; // so far, in every block
    for (size_t first = 0; first < count; first += 64) {
        size_t size = smaller(64, count - first);
        uint64_t left = UINT64_MAX >> (64 - size);
        for (size_t i = 0; has_short && i + GROUP <= size; i += GROUP) {
            size_t at = first + i;
            left ^= (uint64_t)parse_short_group(text, cells_from(cells, at), point, values + at, kinds + at)
                    << i;
        }
        has_short = left != UINT64_MAX;
        if (left)
            left ^= parse_long_groups(text, cells_from(cells, first), size, left, point, values + first,
                                      kinds + first);
        for (; left; left &= left - 1) {
            size_t at = first + (size_t)__builtin_ctzll(left);
            kinds[at] = (uint8_t)parse_cell(text, cell_at(text, cells, at), point,
                                            (struct parsed){values + at, residues + at});
        }
    }
    uint8_t merged = 0;
    for (size_t i = 0; i < count; i++)
        merged |= kinds[i];
    return merged;
}

const struct cell_kernels BUILD(cell_kernels) = {parse};
