// Standard output. Tables are aligned if it is a terminal, and a heading is not repeated. One thread at a
// time.
#pragma once

#include "base/memory.h"

#define STANDARD_OUTPUT "standard output"
#define MAX_HEADING 512

enum passage {
    PASSAGE_TEXT,
    PASSAGE_HEADING, // one whole line, of at most MAX_HEADING bytes
    PASSAGE_ROWS,    // tab-separated, and cut anywhere
    PASSAGE_MESSAGE, // a line for standard error
};

void console_open(void);
void console_write(enum passage passage, struct span text);

// Between results: lets a pipe have what is written, while a terminal's rows may wait a moment for wider
// ones.
void console_settle(void);

// These fail if any write has failed.
bool console_flush(struct error *error);
bool console_check(struct error *error);

// A terminal, and NO_COLOR is not set.
bool output_has_colour(void);

// 80 if it is no terminal.
unsigned terminal_columns(void);
