// NumPy's .npy, versions 1 to 3: a Python dict that gives the type, order and shape, then the elements.
#include <stdlib.h>

#include "base/scan.h"
#include "input/formats/readers.h"
#include "input/formats/record.h"

#define MAGIC "\x93NUMPY"
#define MAX_HEADER_BYTES (64 * MIB)
#define MAX_NESTING 32

struct parser {
    struct span rest;
    bool is_latin1;
    bool has_objects;
    struct error *error;
};

static bool fail_to_parse(struct parser *parser)
{
    return fail(parser->error, "the .npy header is malformed; write the file again with numpy.save");
}

static bool expect(struct parser *parser, const char *token)
{
    return scan_token(&parser->rest, token) || fail_to_parse(parser);
}

// Takes the comma after an item, which only the last item may lack.
static bool end_item(struct parser *parser, const char *closer)
{
    return scan_token(&parser->rest, ",") || span_starts_with(parser->rest, closer) || fail_to_parse(parser);
}

// Escapes are left in.
static bool parse_string(struct parser *parser, struct span *text)
{
    struct span *rest = &parser->rest;
    scan_token(rest, "u"); // Python 2
    char quote = scan_token(rest, "\"") ? '"' : '\'';
    TRY(quote == '"' || expect(parser, "'"));
    size_t size = 0;
    while (size < rest->size && rest->data[size] != quote)
        size += rest->data[size] == '\\' ? 2 : 1;
    if (size >= rest->size)
        return fail_to_parse(parser);
    *text = scan_bytes(rest, size);
    scan_bytes(rest, 1);
    return true;
}

static bool parse_shape(struct parser *parser, struct shape *shape)
{
    TRY(expect(parser, "("));
    for (shape->rank = 0; !scan_token(&parser->rest, ")"); shape->rank++) {
        if (shape->rank == MAX_AXES || !scan_count(&parser->rest, &shape->sizes[shape->rank]))
            return fail_to_parse(parser);
        scan_token(&parser->rest, "L"); // Python 2
        TRY(end_item(parser, ")"));
    }
    return true;
}

// A type such as '<f8' is one unnamed field, or two if it is complex, or none if it is padding.
static bool parse_simple_type(struct parser *parser, struct record_type *type)
{
    struct span code;
    TRY(parse_string(parser, &code));
    struct span rest = code;
    struct record_field field = {.big_endian = span_starts_with(rest, ">")};
    if (rest.size && is_one_of(*rest.data, "<>|="))
        scan_bytes(&rest, 1);
    char kind = rest.size ? *scan_bytes(&rest, 1).data : 0;
    uint64_t size;
    if (kind == 'O') {
        parser->has_objects = true;
        return fail(parser->error,
                    "holds pickled Python objects, which are never loaded; save numbers instead");
    }
    if (!scan_count(&rest, &size) || size > UINT32_MAX)
        return fail_to_parse(parser);
    if (is_one_of(kind, "SUVMm")) {
        field.is_text = true;
        field.is_utf32 = kind == 'U';
        field.text_size = field.is_utf32 ? 4 * size : size;
        // A time's unit, as in '<M8[ns]', becomes part of its name, so that two units never compare as equal.
        return record_add(type, field, scan_token(&rest, "[") ? take_until(&rest, ']') : span_of(""),
                          parser->error);
    }
    if (kind == 'c' && size % 2 == 0 && !rest.size && dtype_of_kind('f', size / 2, &field.dtype))
        return record_add(type, field, span_of("real"), parser->error) &&
               record_add(type, field, span_of("imag"), parser->error);
    if (rest.size || !dtype_of_kind(kind, size, &field.dtype))
        return fail(parser->error, "type '%.*s' is not read; convert it with astype('float64')",
                    QUOTED(code));
    return record_add(type, field, span_of(""), parser->error);
}

// As UTF-8, and without the backslash that guards a quote or another backslash.
static char *decode_name(const struct parser *parser, struct span spelled)
{
    char *name = allocate(spelled.size + 1, 2, parser->error);
    for (size_t i = 0, size = 0; name && i < spelled.size; i++) {
        i += spelled.data[i] == '\\' && is_one_of(spelled.data[i + 1], "\\'\"");
        unsigned char byte = spelled.data[i];
        if (parser->is_latin1 && byte >= 0x80) {
            name[size++] = (char)(0xc0 | byte >> 6);
            byte &= 0xbf;
        }
        name[size++] = (char)byte;
    }
    return name;
}

static bool parse_type(struct parser *parser, int depth, struct record_type *type);

// (name, type) or (name, type, shape), where the name may be (title, name).
static bool parse_field(struct parser *parser, int depth, struct record_type *part,
                        struct record_type *record)
{
    struct span spelled;
    TRY(expect(parser, "("));
    bool has_title = scan_token(&parser->rest, "(");
    TRY(parse_string(parser, &spelled));
    TRY(!has_title || (expect(parser, ",") && parse_string(parser, &spelled) && expect(parser, ")")));
    TRY(expect(parser, ",") && parse_type(parser, depth, part) && end_item(parser, ")"));
    uint64_t count = 1;
    if (!scan_token(&parser->rest, ")")) {
        struct shape shape;
        TRY(parse_shape(parser, &shape) && end_item(parser, ")") && expect(parser, ")"));
        TRY(shape_count(&shape, &count) || fail_to_parse(parser));
    }
    if (!spelled.size && count == 1 && part->count == 1 && part->fields->is_text)
        return record_pad(record, part->size, parser->error);
    char *name = decode_name(parser, spelled);
    bool added = name && record_add_part(record, part, span_of(name), count, parser->error);
    free(name);
    return added;
}

static bool parse_type(struct parser *parser, int depth, struct record_type *type)
{
    if (!scan_token(&parser->rest, "["))
        return parse_simple_type(parser, type);
    if (depth == MAX_NESTING)
        return fail(parser->error, "its fields nest over %d deep; flatten the type", MAX_NESTING);
    while (!scan_token(&parser->rest, "]")) {
        struct record_type part = {};
        bool parsed = parse_field(parser, depth + 1, &part, type);
        record_free(&part);
        TRY(parsed && end_item(parser, "]"));
    }
    return true;
}

struct header {
    struct record_type type;
    bool is_structured;
    struct dense_layout layout;
};

static bool parse_header(struct parser *parser, struct header *header)
{
    bool has_type = false;
    bool has_order = false;
    bool has_shape = false;
    TRY(expect(parser, "{"));
    while (!scan_token(&parser->rest, "}")) {
        struct span key;
        TRY(parse_string(parser, &key) && expect(parser, ":"));
        scan_blanks(&parser->rest);
        if (span_is(key, "descr") && !has_type) {
            has_type = true;
            header->is_structured = span_starts_with(parser->rest, "[");
            TRY(parse_type(parser, 0, &header->type));
        } else if (span_is(key, "fortran_order")) {
            has_order = true;
            header->layout.fortran_order = scan_token(&parser->rest, "True");
            TRY(header->layout.fortran_order || expect(parser, "False"));
        } else {
            has_shape = true;
            TRY(span_is(key, "shape") ? parse_shape(parser, &header->layout.shape) : fail_to_parse(parser));
        }
        TRY(end_item(parser, "}"));
    }
    return (has_type && has_order && has_shape && !scan_word(&parser->rest).size) || fail_to_parse(parser);
}

// Finds the dict, and leaves the source where it is.
static bool peek_header(struct source *source, struct parser *parser, size_t *size, struct error *error)
{
    enum { VERSION_AT = 6, LENGTH_AT = 8, LONGEST_PREFIX = 12 };
    struct span bytes;
    TRY(source_peek(source, LONGEST_PREFIX, &bytes, error));
    if (!span_starts_with(bytes, MAGIC))
        return fail(error, "is not a .npy file; give its real format with --format");
    size_t start = LONGEST_PREFIX;
    *size = LONGEST_PREFIX;
    if (bytes.size == LONGEST_PREFIX) {
        unsigned version = (unsigned char)bytes.data[VERSION_AT];
        if (version < 1 || version > 3)
            return fail(error, ".npy version %u is not read; write the file again with numpy.save", version);
        parser->is_latin1 = version < 3;
        start = LENGTH_AT + (version == 1 ? 2 : 4);
        *size = start + load_unsigned(bytes.data + LENGTH_AT, start - LENGTH_AT, false);
        if (*size > MAX_HEADER_BYTES)
            return fail_to_parse(parser);
        TRY(source_peek(source, *size, &bytes, error));
    }
    if (bytes.size < *size)
        return fail(error, "is cut short in its header; copy or write it again");
    parser->rest = (struct span){bytes.data + start, *size - start};
    return true;
}

static bool open_elements(struct input *input, struct header *header, struct array *array,
                          struct error *error)
{
    if (header->is_structured)
        return record_open(&header->type, header->layout, array, error);
    const struct record_field *element = header->type.fields;
    if (element->is_text) {
        input->lacks_numbers = true;
        return fail(error, "holds strings, dates or bytes, not numbers; convert it with astype");
    }
    header->layout.dtype = element->dtype;
    header->layout.big_endian = element->big_endian;
    header->layout.is_complex = header->type.count == 2;
    return dense_open(array, &header->layout, error);
}

bool npy_open(struct input *input, const struct member *, struct array *array, struct error *error)
{
    struct parser parser = {.error = error};
    struct header header = {};
    size_t size;
    uint64_t skipped;
    bool opened = peek_header(array->source, &parser, &size, error) && parse_header(&parser, &header) &&
                  source_skip(array->source, size, &skipped, error) &&
                  open_elements(input, &header, array, error);
    input->lacks_numbers |= parser.has_objects;
    record_free(&header.type);
    return opened;
}

const struct reader npy_reader = {.open = npy_open};
