#include "base/escape.h"
#include "base/span.h"

#include <string.h>
#include <unistr.h>

static size_t escape_byte(unsigned char byte, char *out)
{
    static const char letters[] = {['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r'};
    out[0] = '\\';
    if (byte < sizeof letters && letters[byte]) {
        out[1] = letters[byte];
        return 2;
    }
    out[1] = 'x';
    out[2] = "0123456789abcdef"[byte / 16];
    out[3] = "0123456789abcdef"[byte % 16];
    return 4;
}

size_t escape_next(struct span *text, char *out)
{
    ucs4_t character;
    int decoded = u8_mbtoucr(&character, (const uint8_t *)text->data, text->size);
    size_t taken = decoded > 0 ? (size_t)decoded : 1;
    bool is_plain = decoded > 0 && character >= 0x20 && (character < 0x7f || character >= 0xa0);
    size_t size = 0;
    for (size_t i = 0; i < taken; i++) {
        if (is_plain)
            out[size++] = text->data[i];
        else
            size += escape_byte((unsigned char)text->data[i], out + size);
    }
    *text = (struct span){text->data + taken, text->size - taken};
    return size;
}

void print_escaped(struct span text, FILE *out)
{
    char escaped[ESCAPED_CHARS];
    while (text.size)
        fwrite(escaped, 1, escape_next(&text, escaped), out);
}

void print_array_name(const char *file, const char *array, FILE *out)
{
    print_escaped(span_of(file), out);
    if (array) {
        fputc(':', out);
        print_escaped(span_of(array), out);
    }
}
