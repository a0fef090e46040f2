// The lines of a header that is text.
#pragma once

#include "base/scan.h"
#include "input/source.h"

struct header_lines {
    struct source *source;
    uint64_t number; // of the line that was read last
};

// Consumes the next line, which stays valid until the next call. The end of the source is an error.
bool header_next_line(struct header_lines *lines, struct span *line, struct error *error);
