// C++ only for std::to_chars, which gives the shortest digits that read back as the same double.
#include "output/spell.h"

#include <algorithm>
#include <charconv>
#include <utility>

static size_t end_text(const char *start, char *end)
{
    *end = '\0';
    return (size_t)(end - start);
}

size_t spell_float(double value, char *out)
{
    if (isnan(value))
        return end_text(out, std::copy_n("nan", 3, out));
    bool is_fixed = value == 0 || (fabs(value) >= 1e-4 && fabs(value) < 1e16);
    auto format = is_fixed ? std::chars_format::fixed : std::chars_format::scientific;
    char *end = std::to_chars(out, out + NUMBER_CHARS - 1, value, format).ptr;
    if (is_fixed && value == (double)(int64_t)value)
        end = std::copy_n(".0", 2, end);
    return end_text(out, end);
}

size_t spell_integer(int128 value, char *out)
{
    char *limit = out + NUMBER_CHARS - 1;
    // Dividing 64 bits is faster.
    if (std::in_range<int64_t>(value))
        return end_text(out, std::to_chars(out, limit, (int64_t)value).ptr);
    return end_text(out, std::to_chars(out, limit, value).ptr);
}
