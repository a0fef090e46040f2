// Everything that goes to standard error: one line a message, with control characters escaped.
#pragma once

#include "base/error.h"

#ifdef __cplusplus
extern "C" {
#endif

enum verbosity { VERBOSITY_QUIET, VERBOSITY_NORMAL, VERBOSITY_VERBOSE };

void log_set_verbosity(enum verbosity verbosity);
void log_error(const struct error *error);

// `file` may be NULL. A note is silenced by --quiet; a detail is shown only under --verbose.
void log_note(const char *file, const char *format, ...) __attribute__((format(printf, 2, 3)));
void log_detail(const char *file, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Draws progress once work has lasted a second, if standard error is a terminal. Any thread may call it,
// often. `total` is 0 if unknown; `done` then counts bytes.
void log_progress(const char *label, uint64_t done, uint64_t total);
void log_progress_end(void);

double seconds_now(void);

#ifdef __cplusplus
}
#endif
