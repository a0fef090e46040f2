// Finds the word that a mistyped one was meant to be.
#pragma once

#include "base/span.h"

struct suggestion {
    struct span typed;
    struct span best; // empty until a word comes close
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, struct span word);
