// Taking apart text that need not end with a NUL.
#pragma once

#include <string.h>

#include "base/memory.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

static inline bool span_is(struct span span, const char *text)
{
    return strlen(text) == span.size && !memcmp(text, span.data, span.size);
}

// Takes the text before the first `separator`, or all of it, off `*text`.
static inline struct span take_until(struct span *text, char separator)
{
    const char *found = memchr(text->data, separator, text->size);
    struct span head = {text->data, found ? (size_t)(found - text->data) : text->size};
    size_t taken = head.size + (found != nullptr);
    *text = (struct span){text->data + taken, text->size - taken};
    return head;
}
