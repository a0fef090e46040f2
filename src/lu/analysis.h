// All that is done with a matrix once a backend holds it.
#pragma once

#include "lu/lu.h"

// Fills in the results. After a failure it may be called again, for another backend.
bool lu_analyse(struct lu *lu, struct error *error);
