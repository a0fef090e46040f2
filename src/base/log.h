// Everything that goes to standard error: one line a message, with control characters escaped.
#pragma once

#include "base/memory.h"

#ifdef __cplusplus
extern "C" {
#endif

enum verbosity { VERBOSITY_QUIET, VERBOSITY_NORMAL, VERBOSITY_VERBOSE };

// Also starts the clock for progress, which is never drawn before this call.
void log_set_verbosity(enum verbosity verbosity);
void log_error(const struct error *error);

// `file` may be nullptr. A note is silenced by --quiet; a detail is shown only under --verbose.
[[gnu::format(printf, 2, 3)]] void log_note(const char *file, const char *format, ...);
[[gnu::format(printf, 2, 3)]] void log_detail(const char *file, const char *format, ...);

// Draws progress once work has lasted a second, if standard error is a terminal. Any thread may call it,
// often. `total` is 0 if unknown; `done` then counts bytes.
void log_progress(const char *label, uint64_t done, uint64_t total);
void log_progress_end(void);

// Hands this thread's lines to `take`, until called with nullptr; meanwhile the thread draws no progress.
void log_divert(void (*take)(void *context, struct span line), void *context);

// Writes a line that was diverted.
void log_write(struct span line);

double seconds_now(void);

#ifdef __cplusplus
}
#endif
