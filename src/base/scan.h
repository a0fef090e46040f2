// Taking words and counts off the front of a span, for headers that are text.
#pragma once

#include "base/span.h"

// For "%.*s" in a message.
#define QUOTED(span) (int)((span).size < 60 ? (span).size : 60), (span).data

static inline bool span_starts_with(struct span span, const char *prefix)
{
    return span.size >= strlen(prefix) && !memcmp(span.data, prefix, strlen(prefix));
}

static inline struct span scan_bytes(struct span *rest, size_t size)
{
    struct span front = {rest->data, size};
    rest->data += size;
    rest->size -= size;
    return front;
}

static inline bool is_one_of(char byte, const char *choices)
{
    return byte && strchr(choices, byte);
}

// Line ends count as blanks.
static inline bool is_space(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static inline void scan_blanks(struct span *rest)
{
    while (rest->size && is_space(*rest->data))
        scan_bytes(rest, 1);
}

// Empty at the end.
static inline struct span scan_word(struct span *rest)
{
    scan_blanks(rest);
    size_t size = 0;
    // Eight at a time, up to the first byte that is no higher than a blank.
    for (uint64_t word, low = 0; !low && rest->size - size >= sizeof word;) {
        memcpy(&word, rest->data + size, sizeof word);
        low = (word - 0x2121212121212121) & ~word & 0x8080808080808080;
        size += low ? (size_t)__builtin_ctzll(low) / 8 : sizeof word;
    }
    while (size < rest->size && !is_space(rest->data[size]))
        size++;
    return scan_bytes(rest, size);
}

// With its line feed, if it has one.
static inline struct span scan_line(struct span *rest)
{
    const char *end = memchr(rest->data, '\n', rest->size);
    return scan_bytes(rest, end ? (size_t)(end - rest->data) + 1 : rest->size);
}

static inline bool is_all_blank(struct span text)
{
    scan_blanks(&text);
    return !text.size;
}

// Takes `token` if it comes next, after any blanks.
static inline bool scan_token(struct span *rest, const char *token)
{
    scan_blanks(rest);
    return span_starts_with(*rest, token) && scan_bytes(rest, strlen(token)).size;
}

// Decimal digits after any blanks. False if there are none, or if they spell 2^63 or more.
static inline bool scan_count(struct span *rest, uint64_t *count)
{
    scan_blanks(rest);
    size_t size = 0;
    for (*count = 0; size < rest->size && (unsigned)(rest->data[size] - '0') <= 9; size++) {
        TRY(*count <= INT64_MAX / 10);
        *count = *count * 10 + (unsigned)(rest->data[size] - '0');
    }
    return scan_bytes(rest, size).size && *count <= INT64_MAX;
}

// As scan_count(), for a count that is a word of its own.
static inline bool scan_count_word(struct span *rest, uint64_t *count)
{
    return scan_count(rest, count) && (!rest->size || is_space(*rest->data));
}

// An unsigned integer of up to 8 bytes, at any alignment.
static inline uint64_t load_unsigned(const char *bytes, size_t size, bool big_endian)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | (unsigned char)bytes[big_endian ? i : size - 1 - i];
    return value;
}
