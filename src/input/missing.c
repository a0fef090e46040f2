#include "input/missing.h"

#include <stdlib.h>

#include "common/cell.h"

bool missing_list_parse(struct missing_list *list, const char *typed, struct error *error)
{
    *list = (struct missing_list){};
    if (!typed)
        return true;
    TRY(list->numbers = allocate(strlen(typed), sizeof *list->numbers, error));
    TRY(list->words = allocate(strlen(typed), sizeof *list->words, error));
    while (*(typed += strspn(typed, ","))) {
        size_t size = strcspn(typed, ",");
        struct span item = trim_blanks((struct span){typed, size});
        if (decimal_read(item.data, item.size, '.', &list->numbers[list->number_count]) != DECIMAL_NONE)
            list->number_count++;
        else
            list->words[list->word_count++] = item;
        typed += size;
    }
    return true;
}

bool missing_list_has_number(const struct missing_list *list, struct number number)
{
    for (size_t i = 0; i < list->number_count; i++)
        if (number_equal(list->numbers[i], number))
            return true;
    return false;
}

bool missing_list_has_word(const struct missing_list *list, struct span word)
{
    for (size_t i = 0; i < list->word_count; i++)
        if (list->words[i].size == word.size && !memcmp(list->words[i].data, word.data, word.size))
            return true;
    return false;
}

void missing_list_free(struct missing_list *list)
{
    free(list->numbers);
    free(list->words);
}
