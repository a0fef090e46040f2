// What to undo, or to say, if a signal ends the program.
#pragma once

#include <stdbool.h>

// Removes `path`, which need not exist yet. One path at a time; NULL takes it back.
void on_interrupt_remove(const char *path);

// Erases the line that the cursor is on, on standard error.
void on_interrupt_erase_line(bool erase);

// For a library that may crash on a damaged file. Until it is called with NULL, a crash on this thread gives
// one line about `file`, and status 2.
void on_crash_blame(const char *file, const char *message);

#define ERASE_LINE "\r\033[K"
