// Pairs up what two arguments hold: files by path, and arrays by name.
#pragma once

#include "compare/outcome.h"
#include "engine/engine.h"

struct matching {
    const struct compare_options *options;
    const struct read_options *read;
    const struct engine *engine;

    // Each pair reaches one of these. `conclude` fails only if the run must stop.
    bool (*conclude)(void *context, const struct outcome *outcome, struct error *error);
    void (*give_up)(void *context, const char *label, const struct error *error);
    void *context;
};

// Trouble with one of many pairs goes to `give_up`, and the rest are still compared.
bool compare_arguments(const struct matching *matching, const char *const *arguments, struct error *error);
