// Names come from files and arguments, so they may hold any bytes. These keep them from acting on a terminal.
#pragma once

#include <stdio.h>

#include "base/memory.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ESCAPED_CHARS 8

// Takes the first character off `*text` and writes it, escaped if it is a control character or not UTF-8.
// Returns the length, which is at most ESCAPED_CHARS.
size_t escape_next(struct span *text, char *out);

void print_escaped(struct span text, FILE *out);
// FILE, or FILE:NAME unless `array` is nullptr.
void print_array_name(const char *file, const char *array, FILE *out);

#ifdef __cplusplus
}
#endif
