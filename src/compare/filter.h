// --include and --exclude, for names that nest: files, then the arrays or JSON leaves in them.
#pragma once

#include "compare/options.h"

enum choice {
    CHOICE_OUT,
    CHOICE_UNDECIDED, // no --include has matched yet, but one may match something inside
    CHOICE_IN,
};

// A glob matches a whole name, a leading run of its parts, or, if it has no slash, any one part.
bool glob_matches(const char *glob, const char *name);

enum choice choice_for_everything(const struct compare_options *options);

// `outer` is the choice for what holds the name.
enum choice choice_for(const struct compare_options *options, enum choice outer, const char *name);
