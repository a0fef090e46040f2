// The slots of mean3's sums: each set's three axes, and then counts of the points that were left out.
#pragma once

enum { POINT_AXES = 3, SLOT_ZERO_POINTS = 2 * POINT_AXES, SLOT_MISSING_POINTS, POINT_SLOTS };
