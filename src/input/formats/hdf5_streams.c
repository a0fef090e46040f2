// Debian's static libhdf5 is compiled for programs, and expects stdout and stderr within its own object. The
// linker's --wrap points it at these.
#include <stdio.h>
#include <stdlib.h>

#define HIDDEN [[gnu::visibility("hidden")]]

HIDDEN FILE *library_output __asm__("__wrap_stdout");
HIDDEN FILE *library_errors __asm__("__wrap_stderr");

// Where the library is built with assertions, a damaged file can fail one. The crash has its own line.
HIDDEN [[noreturn]] void fail_silently(const char *, const char *, unsigned,
                                       const char *) __asm__("__wrap___assert_fail");
void fail_silently(const char *, const char *, unsigned, const char *)
{
    abort();
}

// The library prints pages when it fails to start, before it can be told not to. This stream keeps nothing.
[[gnu::constructor]] static void set_streams(void)
{
    library_output = library_errors = fmemopen(nullptr, 1, "w");
}
