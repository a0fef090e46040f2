// The options that say what matches, and what to report. All zeros is an exact comparison that lists nothing.
#pragma once

#include "common/dtype.h"

struct compare_options {
    double atol, rtol; // finite, and not negative
    bool has_ulp;
    uint64_t ulp;
    bool bitwise;
    const char *allow; // as typed: N or P%
    uint64_t first;
    bool has_expected_dtype;
    enum dtype expected_dtype;
    const char **includes, **excludes; // each ends with nullptr
    const char *junit;
    bool map;
};
