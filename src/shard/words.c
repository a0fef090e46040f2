#include "shard/words.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t *append(struct words *words, size_t count)
{
    struct error ignored;
    words->has_failed |= !buffer_reserve(&words->buffer, words->count + count, sizeof(uint64_t), &ignored);
    if (words->has_failed)
        return nullptr;
    words->count += count;
    return memset((uint64_t *)words->buffer.data + words->count - count, 0, count * sizeof(uint64_t));
}

void words_put(struct words *words, uint64_t word)
{
    uint64_t *place = append(words, 1);
    if (place)
        *place = word;
}

void words_put_double(struct words *words, double value)
{
    words_put(words, double_bits(value));
}

void words_put_number(struct words *words, struct number number)
{
    words_put_double(words, number.value);
    words_put(words, (uint16_t)number.residue);
}

void words_put_span(struct words *words, struct span text)
{
    words_put(words, text.data ? text.size + 1 : 0);
    uint64_t *place = text.data ? append(words, divide_up(text.size + 1, sizeof *place)) : nullptr;
    if (place)
        memcpy(place, text.data, text.size);
}

void words_put_text(struct words *words, const char *text)
{
    words_put_span(words, (struct span){text, text ? strlen(text) : 0});
}

uint64_t words_get_at_most(struct words *words, uint64_t most)
{
    const uint64_t *all = words->buffer.data;
    words->has_failed |= !words_remain(words) || all[words->next] > most;
    return words->has_failed ? 0 : all[words->next++];
}

uint64_t words_get(struct words *words)
{
    return words_get_at_most(words, UINT64_MAX);
}

double words_get_double(struct words *words)
{
    return double_from_bits(words_get(words));
}

struct number words_get_number(struct words *words)
{
    double value = words_get_double(words);
    return (struct number){value, (int16_t)words_get_at_most(words, UINT16_MAX)};
}

struct span words_get_span(struct words *words)
{
    size_t size = words_get_at_most(words, (words->count - words->next - 1) * sizeof(uint64_t));
    if (!size)
        return (struct span){};
    char *text = (char *)((uint64_t *)words->buffer.data + words->next);
    words->next += divide_up(size, sizeof(uint64_t));
    text[size - 1] = '\0';
    return (struct span){text, size - 1};
}

bool words_remain(const struct words *words)
{
    return !words->has_failed && words->next < words->count;
}

bool words_equal(const struct words *a, const struct words *b)
{
    return a->count == b->count &&
           (!a->count || !memcmp(a->buffer.data, b->buffer.data, a->count * sizeof(uint64_t)));
}

uint64_t words_hash(const struct words *words, uint64_t seed)
{
    const uint64_t *all = words->buffer.data;
    for (size_t i = 0; i <= words->count; i++) {
        seed = (seed ^ (i < words->count ? all[i] : i)) * 0x9e3779b97f4a7c15;
        seed ^= seed >> 29;
    }
    return seed;
}

void words_free(struct words *words)
{
    buffer_free(&words->buffer);
    *words = (struct words){};
}

char *words_spell(const struct words *words, struct error *error)
{
    enum { WORD_CHARS = 17 };
    if (words->has_failed) {
        error_set(error, 0, "too little memory for the partial result; use more shards");
        return nullptr;
    }
    char *text = allocate(words->count + 1, WORD_CHARS, error);
    char *end = text;
    for (size_t i = 0; text && i < words->count; i++)
        end += sprintf(end, "%s%" PRIx64, i ? " " : "", ((const uint64_t *)words->buffer.data)[i]);
    return text;
}

void words_parse(struct words *words, const char *text)
{
    while (*text && !words->has_failed) {
        char *end;
        words_put(words, strtoull(text, &end, 16));
        words->has_failed |= end == text;
        text = end;
    }
}
