#include "cli/suggest.h"

#include <ctype.h>

#include "base/integers.h"

#define LONGEST 32

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Counts insertions, deletions, replacements and swaps of neighbours.
static size_t edit_distance(struct span a, struct span b)
{
    size_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a.size; i++)
        for (size_t j = 0; j <= b.size; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                                 cost[i - 1][j - 1] + !same_letter(a.data[i - 1], b.data[j - 1]));
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[a.size][b.size];
}

static bool holds(struct span whole, struct span part)
{
    return part.size >= 3 && memmem(whole.data, whole.size, part.data, part.size);
}

void suggestion_offer(struct suggestion *suggestion, struct span word)
{
    struct span typed = suggestion->typed;
    if (typed.size > LONGEST || word.size > LONGEST)
        return;
    size_t distance = edit_distance(typed, word);
    bool is_close = 3 * distance <= larger(typed.size, word.size) || holds(word, typed) || holds(typed, word);
    if (is_close && (!suggestion->best.size || distance < suggestion->distance))
        *suggestion = (struct suggestion){typed, word, distance};
}
