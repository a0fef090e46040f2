// Looks at 64 bytes at a time, as masks with a bit for each byte.
#include "cpu/text.h"

#include "cpu/prefetch.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define BLOCK 64

PORTABLE uint64_t find(const char *block, char wanted)
{
#if defined(__AVX512BW__)
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(block), _mm512_set1_epi8(wanted));
#else
    uint64_t found = 0;
#if defined(__AVX2__)
    for (int at = 0; at < BLOCK; at += 32) {
        __m256i equal =
            _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)(block + at)), _mm256_set1_epi8(wanted));
        found |= (uint64_t)(uint32_t)_mm256_movemask_epi8(equal) << at;
    }
#elif defined(__SSE2__)
    for (int at = 0; at < BLOCK; at += 16) {
        __m128i equal = _mm_cmpeq_epi8(_mm_loadu_si128((const void *)(block + at)), _mm_set1_epi8(wanted));
        found |= (uint64_t)_mm_movemask_epi8(equal) << at;
    }
#else
    typedef char bytes __attribute__((vector_size(16)));
    typedef uint64_t words __attribute__((vector_size(16)));
    for (int at = 0; at < BLOCK; at += 16) {
        bytes part;
        memcpy(&part, block + at, sizeof part);
        // The product adds the eight bytes, each reduced to its own bit, in the top one.
        words bits = ((words)(part == wanted) & 0x8040201008040201) * 0x0101010101010101 >> 56;
        found |= (bits[0] | bits[1] << 8) << at;
    }
#endif
    return found;
#endif
}

// Each bit becomes the parity of the bits up to it.
PORTABLE uint64_t running_parity(uint64_t bits)
{
#ifdef __PCLMUL__
    return (uint64_t)_mm_cvtsi128_si64(
        _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)bits), _mm_set1_epi8(-1), 0));
#else
    for (int shift = 1; shift < BLOCK; shift *= 2)
        bits ^= bits << shift;
    return bits;
#endif
}

PORTABLE size_t count_bits(uint64_t bits)
{
    return (size_t)__builtin_popcountll(bits);
}

PORTABLE uint64_t lowest_bits(size_t count)
{
    return count < BLOCK ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
}

// Bit i is set if the i-th bit of `all` is among `some`.
PORTABLE uint64_t rank_among(uint64_t some, uint64_t all)
{
#ifdef __BMI2__
    return _pext_u64(some, all);
#else
    uint64_t ranks = 0;
    for (; some; some &= some - 1)
        ranks |= (uint64_t)1 << count_bits(all & (some - 1) & ~some);
    return ranks;
#endif
}

// Writes in groups, so that the branch seldom depends on the count.
PORTABLE size_t list_positions(uint64_t bits, size_t base, uint32_t *positions)
{
    size_t count = count_bits(bits);
#if defined(__AVX512BW__)
    // Packs each binary digit of the positions in turn.
    static const uint64_t digits[] = {0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0,
                                      0xff00ff00ff00ff00, 0xffff0000ffff0000, 0xffffffff00000000};
    __m512i packed = _mm512_setzero_si512();
#pragma GCC unroll 6
    for (int digit = 0; digit < 6; digit++)
        packed = _mm512_mask_add_epi8(packed, _pext_u64(digits[digit], bits), packed,
                                      _mm512_set1_epi8((char)(1 << digit)));
    for (size_t done = 0;; packed = _mm512_alignr_epi32(packed, packed, 4)) {
        __m512i offsets = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(packed));
        _mm512_storeu_si512(positions + done, _mm512_add_epi32(offsets, _mm512_set1_epi32((int)base)));
        if ((done += 16) >= count)
            break;
    }
#elif defined(__BMI__)
    volatile uint32_t *next = positions; // or GCC gathers them into a vector, which is slower
    do {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++, bits &= bits - 1)
            *next++ = (uint32_t)(base + _tzcnt_u64(bits));
    } while (bits);
#else
    for (; bits; bits &= bits - 1)
        *positions++ = (uint32_t)base + (uint32_t)__builtin_ctzll(bits);
#endif
    return count;
}

// What the previous block's last byte was; `in_quotes` is all ones or zero.
struct carries {
    uint64_t in_quotes, closing, separator, line_break;
};

PORTABLE uint64_t bytes_after(uint64_t bits, uint64_t *carry)
{
    uint64_t after = bits << 1 | *carry;
    *carry = bits >> 63;
    return after;
}

struct marks {
    uint64_t starts, ends; // of cells
    uint64_t row_starts;
    uint64_t irregular;
};

PORTABLE struct marks mark_block(const char *block, char delimiter, bool by_blanks, struct carries *carries)
{
    uint64_t breaks = find(block, '\n') | find(block, '\r');
    uint64_t separators = by_blanks ? find(block, ' ') | find(block, '\t') : find(block, delimiter);
    uint64_t quotes = find(block, '"');
    uint64_t hashes = find(block, '#');
    uint64_t quoted = 0;
    bool is_plain = !(quotes | hashes | carries->in_quotes | carries->closing);
    if (!is_plain) {
        quoted = running_parity(quotes) ^ carries->in_quotes;
        carries->in_quotes = 0 - (quoted >> 63);
        breaks &= ~quoted;
        separators &= ~quoted;
    }

    struct marks marks = {};
    if (by_blanks) {
        uint64_t gaps = separators | breaks;
        uint64_t after_gaps = bytes_after(gaps, &carries->separator);
        marks.starts = after_gaps & ~gaps;
        marks.ends = gaps & ~after_gaps;
        // Adding a line break to its gap carries into the byte after the gap.
        uint128 sum = (uint128)gaps + breaks + carries->line_break;
        carries->line_break = (uint64_t)(sum >> 64);
        marks.row_starts = (uint64_t)sum & ~gaps;
    } else {
        uint64_t after_breaks = bytes_after(breaks, &carries->line_break);
        marks.row_starts = after_breaks & ~breaks;
        marks.starts = marks.row_starts | bytes_after(separators, &carries->separator);
        marks.ends = separators | (breaks & ~after_breaks);
    }

    if (!is_plain) {
        uint64_t after_closing = bytes_after(quotes & ~quoted, &carries->closing);
        uint64_t after_blanks = (find(block, ' ') | find(block, '\t')) << 1 | 1;
        marks.irregular = (quotes & quoted & ~(marks.starts | after_closing)) |
                          (after_closing & ~(marks.ends | quotes)) |
                          (hashes & ~quoted & (marks.row_starts | after_blanks));
    }
    return marks;
}

PORTABLE size_t split_as(const char *text, size_t *at, size_t end, const struct dialect *dialect,
                         bool by_blanks, struct cells cells)
{
    size_t width = dialect->cells;
    char delimiter = dialect->delimiter;
    uint64_t every_row = 0;
    for (size_t bit = 0; bit < BLOCK; bit += width)
        every_row |= (uint64_t)1 << bit;

    struct carries carries = {.separator = by_blanks, .line_break = 1};
    size_t started = 0;
    size_t ended = 0;
    size_t next_row = 0; // the cell that must begin it
    char last_block[BLOCK];
    bool is_regular = true;
    for (size_t base = *at; base <= end; base += BLOCK) {
        const char *block = text + base;
        prefetch_line(ahead_of(block));
        if (end - base < BLOCK)
            block = memcpy(memset(last_block, '\n', BLOCK), block, end - base);
        struct marks marks = mark_block(block, delimiter, by_blanks, &carries);
        size_t count = list_positions(marks.starts, base, cells.starts + started);
        ended += list_positions(marks.ends, base, cells.ends + ended);

        size_t ahead = next_row - started;
        uint64_t expected = (every_row << ahead % BLOCK) & (0 - (uint64_t)(ahead < BLOCK));
        uint64_t misplaced = (rank_among(marks.row_starts, marks.starts) ^ expected) & lowest_bits(count);
        if (misplaced | marks.irregular) {
            started += smaller(count_bits(~misplaced & (misplaced - 1)),
                               count_bits(marks.starts & ~marks.irregular & (marks.irregular - 1)));
            is_regular = false;
            break;
        }
        started += count;
        next_row += count_bits(marks.row_starts) * width;
    }
    if (is_regular && !carries.in_quotes && started == next_row) {
        *at = end;
        return started / width;
    }
    // A row is known to be whole once the next has begun.
    size_t rows = started ? (started - 1) / width : 0;
    if (started)
        *at = cells.starts[rows * width];
    return rows;
}

static size_t split(const char *text, size_t *at, size_t end, const struct dialect *dialect,
                    struct cells cells)
{
    return dialect->delimiter == BLANKS ? split_as(text, at, end, dialect, true, cells)
                                        : split_as(text, at, end, dialect, false, cells);
}

static size_t count_line_breaks(const char *text, size_t size)
{
    size_t count = 0;
    uint64_t after_return = 0;
    size_t at = 0;
    for (; size - at >= BLOCK; at += BLOCK) {
        uint64_t returns = find(text + at, '\r');
        count += count_bits(returns | (find(text + at, '\n') & ~bytes_after(returns, &after_return)));
    }
    for (; at < size; at++) {
        count += text[at] == '\r' || (text[at] == '\n' && !after_return);
        after_return = text[at] == '\r';
    }
    return count;
}

const struct split_kernels BUILD(split_kernels) = {split, count_line_breaks};
