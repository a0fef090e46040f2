#include "compare/filter.h"

#include <fnmatch.h>

bool glob_matches(const char *glob, const char *name)
{
    // HDF5's leading slash may be left out, or given for a format that has none.
    bool has_slash = strchr(glob, '/');
    if (!fnmatch(glob + (*glob == '/'), name + (*name == '/'), FNM_LEADING_DIR))
        return true;
    for (const char *slash = name; !has_slash && (slash = strchr(slash, '/'));)
        if (!fnmatch(glob, ++slash, FNM_PATHNAME | FNM_LEADING_DIR))
            return true;
    return false;
}

static bool any_matches(const char *const *globs, const char *name)
{
    for (; globs && *globs; globs++)
        if (glob_matches(*globs, name))
            return true;
    return false;
}

enum choice choice_for_everything(const struct compare_options *options)
{
    return options->includes && *options->includes ? CHOICE_UNDECIDED : CHOICE_IN;
}

enum choice choice_for(const struct compare_options *options, enum choice outer, const char *name)
{
    if (outer == CHOICE_OUT || any_matches(options->excludes, name))
        return CHOICE_OUT;
    return outer == CHOICE_IN || any_matches(options->includes, name) ? CHOICE_IN : CHOICE_UNDECIDED;
}
