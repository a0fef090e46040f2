// A list of 64-bit words, which is how a partial result travels: exactly, and as text that JSON leaves alone.
#pragma once

#include "base/memory.h"
#include "common/number.h"

// All zeros is an empty list. A failure sticks, so callers check `has_failed` once, at the end.
struct words {
    struct buffer buffer;
    size_t count, next;
    bool has_failed; // memory ran out, or a read went past the end or out of bounds
};

void words_put(struct words *words, uint64_t word);
void words_put_double(struct words *words, double value);
void words_put_number(struct words *words, struct number number);
void words_put_span(struct words *words, struct span text); // text.data may be nullptr
void words_put_text(struct words *words, const char *text); // may be nullptr

// After a failure these give zeros.
uint64_t words_get(struct words *words);
uint64_t words_get_at_most(struct words *words, uint64_t most);
double words_get_double(struct words *words);
struct number words_get_number(struct words *words);
struct span words_get_span(struct words *words); // points into the list, and a NUL follows it

bool words_remain(const struct words *words);
bool words_equal(const struct words *a, const struct words *b);
uint64_t words_hash(const struct words *words, uint64_t seed);
void words_free(struct words *words);

// As hexadecimal numbers between spaces. The caller frees the text; nullptr on failure.
char *words_spell(const struct words *words, struct error *error);
void words_parse(struct words *words, const char *text);
