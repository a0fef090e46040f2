// What to undo if a signal ends the program.
#pragma once

// Removes `path`, which need not exist yet. One path at a time; nullptr takes it back.
void on_interrupt_remove(const char *path);

// Erases the line that the cursor is on, on standard error.
void on_interrupt_erase_line(bool erase);

#define ERASE_LINE "\r\033[K"
