// Debian's static libhdf5 is compiled for programs, and expects stdout and stderr within its own object. The
// linker's --wrap points it at these.
#include <stdio.h>

#define HIDDEN __attribute__((visibility("hidden")))

HIDDEN FILE *library_output __asm__("__wrap_stdout");
HIDDEN FILE *library_errors __asm__("__wrap_stderr");
extern FILE *process_errors __asm__("__real_stderr");

// Standard output is for results alone.
__attribute__((constructor)) static void set_streams(void)
{
    library_output = library_errors = process_errors;
}
