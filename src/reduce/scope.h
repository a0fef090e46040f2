#pragma once

// What gets a result of its own: --by.
enum scope { SCOPE_ALL, SCOPE_COLUMN, SCOPE_ROW };
