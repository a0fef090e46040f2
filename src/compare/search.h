// Adds two tiles to the findings, on either engine.
#pragma once

#include "compare/surveyor.h"

// `region` lies inside the tiles.
bool search_tiles(struct surveyor *surveyor, const struct tile *tiles, struct region region,
                  const struct pair_rules *rules, struct findings *findings, struct error *error);
