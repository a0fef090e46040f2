// The values that --na names.
#pragma once

#include "base/memory.h"
#include "common/number.h"

// A number matches by value, and anything else by spelling.
struct missing_list {
    struct number *numbers;
    struct span *words;
    size_t number_count, word_count;
};

// `typed` may be nullptr, and must outlive the list.
bool missing_list_parse(struct missing_list *list, const char *typed, struct error *error);
bool missing_list_has_number(const struct missing_list *list, struct number number);
bool missing_list_has_word(const struct missing_list *list, struct span word);
void missing_list_free(struct missing_list *list);
