// libhdf5 may crash on a damaged file. Short of memory, it may also call exit() or overflow the stack.
#pragma once

// Until it is called with nullptr, a crash or exit() on this thread gives one line about `file`, and
// status 2. One thread at a time.
void on_crash_blame(const char *file);

// Calls `function` so that a stack overflow is reported too.
void with_spare_stack(void (*function)(void));
