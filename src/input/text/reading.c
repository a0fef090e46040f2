#include "input/text/reading.h"

#include "input/text/record.h"

#define NO_BREAK_SPACE "\u00a0"

// Removes one of the `marks`, which end with nullptr, from the front or the back.
static bool strip(struct span *text, const char *const *marks, bool from_back)
{
    if (!text->size)
        return false;
    for (; *marks; marks++) {
        if (!from_back && **marks != *text->data)
            continue;
        size_t size = strlen(*marks);
        if (size <= text->size && !memcmp(text->data + (from_back ? text->size - size : 0), *marks, size)) {
            text->data += from_back ? 0 : size;
            text->size -= size;
            return true;
        }
    }
    return false;
}

static struct span strip_all(struct span text, const char *const *marks, bool from_back)
{
    while (strip(&text, marks, from_back)) {
    }
    return text;
}

static struct span trimmed_content(struct span cell)
{
    static const char *const spaces[] = {NO_BREAK_SPACE, " ", "\t", nullptr};
    cell = cell_content(cell);
    bool is_ascii = !cell.size || !((*cell.data | cell.data[cell.size - 1]) & 0x80);
    return is_ascii ? cell : strip_all(strip_all(cell, spaces, false), spaces, true);
}

static size_t take_digits(struct span *text)
{
    size_t count = 0;
    while (count < text->size && is_digit(text->data[count]))
        count++;
    *text = (struct span){text->data + count, text->size - count};
    return count;
}

static bool is_plain_number(struct span text, char point)
{
    struct decimal decimal;
    return decimal_scan(text.data, text.size, point, &decimal) && text.data[text.size - 1] != ',';
}

// Groups of three digits, or of two and then three as in India, and perhaps a fraction.
static bool is_grouped_number(struct span text)
{
    static const char *const marks[] = {",",      ".",      " ",      "'",    "_", NO_BREAK_SPACE,
                                        "\u202f", "\u2009", "\u2019", nullptr};
    bool leads_with_zero = text.size && *text.data == '0';
    size_t digits = take_digits(&text);
    TRY(digits && digits <= 3 && text.size && !leads_with_zero);
    char mark = *text.data;
    while (text.size && *text.data == mark) {
        TRY(strip(&text, marks, false));
        digits = take_digits(&text);
        TRY(digits == 3 || (digits == 2 && mark == ','));
    }
    return digits == 3 &&
           (!text.size || ((*text.data == '.' || *text.data == ',') && is_plain_number(text, *text.data)));
}

// Fortran and spreadsheets fill a field with one of these when its number does not fit.
static bool is_overflow(struct span text)
{
    for (size_t at = 0; at < text.size; at++)
        TRY(text.data[at] == *text.data && (*text.data == '*' || *text.data == '#'));
    return text.size >= 3;
}

// U+FF0C to U+FF19 are the comma, minus, point, slash and digits that East Asian keyboards type.
static bool is_full_width_number(struct span text)
{
    for (size_t at = 0; at < text.size; at += 3)
        TRY(text.size - at >= 3 && !memcmp(text.data + at, "\xef\xbc", 2) &&
            (uint8_t)text.data[at + 2] >= 0x8c && (uint8_t)text.data[at + 2] <= 0x99);
    return text.size;
}

bool is_common_unit(struct span text)
{
    static const char *const units[] = {
        "nm",  "mm",  "cm",  "m",   "km",  "ft", "mg",  "g",   "kg",   "lb",   "ml",      "ns",
        "ms",  "s",   "sec", "min", "h",   "hz", "khz", "mhz", "deg",  "degc", "\u00b0c", "\u00b0f",
        "rad", "hpa", "kpa", "mol", "ppm", "kw", "kwh", "m/s", "km/h", "usd",  "eur"};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (spells_word(text.data, text.size, units[i]))
            return true;
    return false;
}

static struct span strip_unit(struct span text)
{
    const char *blank = memrchr(text.data, ' ', text.size);
    if (blank && is_common_unit((struct span){blank + 1, (size_t)(text.data + text.size - blank) - 1}))
        text.size = (size_t)(blank - text.data);
    return text;
}

static bool is_unread_number(struct span text)
{
    static const char *const before[] = {
        "-", "+", "\u2212", "\u2013", "(", "$",  "\u20ac", "\u00a3",       "\u00a5", "\u20b9",
        "<", ">", "=",      "~",      "'", "\"", " ",      NO_BREAK_SPACE, nullptr};
    static const char *const after[] = {
        ")", "%", "-", "$", "\u20ac", "\u00a3", "\u00b0", "*", "\"", " ", NO_BREAK_SPACE, "\u202f", nullptr};
    text = strip_all(text, before, false);
    if (is_full_width_number(text))
        return true;
    TRY(text.size && (is_digit(*text.data) || *text.data == '.'));
    text = strip_all(strip_unit(text), after, true);
    return is_plain_number(text, '.') || is_plain_number(text, ',') || is_grouped_number(text);
}

static enum meaning guess_meaning(struct span text, char point)
{
    static const char *const signs[] = {"-", "+", nullptr};
    if (is_overflow(text) || starts_with_error_value(text))
        return MEANS_LOST_NUMBER;
    if (!is_plain_number(text, point == '.' ? ',' : '.'))
        return is_unread_number(text) ? MEANS_UNREAD_NUMBER : MEANS_TEXT;
    strip(&text, signs, false);
    return is_grouped_number(text) ? MEANS_POINT_OR_THOUSANDS : MEANS_OTHER_POINT;
}

struct reading cell_read(struct span cell, char point, const struct missing_list *missing)
{
    struct span content = trimmed_content(cell);
    struct reading reading = {content.size ? MEANS_MISSING : MEANS_EMPTY, content, number_from_double(NAN)};
    struct number number;
    enum decimal_kind kind = decimal_read(content.data, content.size, point, &number);
    if (kind == DECIMAL_NONE) {
        if (!spells_missing(content) && !missing_list_has_word(missing, content))
            reading.meaning = guess_meaning(content, point);
    } else if (!isnan(number.value) && !missing_list_has_number(missing, number)) {
        reading.meaning = kind == DECIMAL_INTEGER ? MEANS_INTEGER
                          : kind == DECIMAL_FLOAT ? MEANS_FLOAT
                                                  : MEANS_LONG_INTEGER;
        reading.number = number;
    }
    return reading;
}

size_t cell_unquote(struct span cell, char *text)
{
    bool has_quotes = is_quoted(trim_blanks(cell));
    struct span content = trimmed_content(cell);
    size_t size = 0;
    for (size_t at = 0; at < content.size; at++) {
        // A line break is the same text however the file was saved.
        char c = content.data[at];
        text[size++] = c == '\r' ? '\n' : c;
        if (has_quotes && at + 1 < content.size)
            at += (c == '"' && content.data[at + 1] == '"') || (c == '\r' && content.data[at + 1] == '\n');
    }
    return size;
}
