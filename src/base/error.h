// Functions that can fail return false and describe the failure in a struct error.
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum status { STATUS_OK, STATUS_NO, STATUS_TROUBLE };

struct error {
    char file[1024];   // empty if no file is at fault
    uint64_t line;     // from 1; 0 if no line is at fault
    char message[768]; // "what is wrong; what to do"
    bool is_gpu_fault; // the CPU might still succeed
};

[[gnu::format(printf, 3, 4)]] void error_set(struct error *error, uint64_t line, const char *format, ...);

// Names the file at fault, unless a callee has named one.
void error_blame(struct error *error, const char *file);

// Describes errno after a failed write, and returns false.
bool fail_to_write(struct error *error);

// Macros, so that compilers and analysers see the false in `return fail(…)`.
#define fail(error, ...) (error_set(error, 0, __VA_ARGS__), false)
#define fail_at(error, line, ...) (error_set(error, line, __VA_ARGS__), false)
#define fail_in(error, file) (error_blame(error, file), false)

#define TRY(succeeded)                                                                                       \
    do {                                                                                                     \
        if (!(succeeded))                                                                                    \
            return false;                                                                                    \
    } while (0)

#ifdef __cplusplus
}
#endif
