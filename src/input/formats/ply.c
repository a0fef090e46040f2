// PLY: a header that declares elements and their properties, then each element's items. The vertices are the
// table; the other elements are only held against the header.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "input/formats/header.h"
#include "input/formats/points.h"
#include "input/formats/readers.h"

struct element {
    uint64_t count;
    size_t first_property, property_count;
    bool has_lists;
};

struct ply {
    struct header_lines lines;
    bool has_format, is_ascii, big_endian;
    struct buffer elements, properties;
    size_t element_count, property_count;
    bool has_vertices;
    size_t vertices;           // which element
    struct record_type record; // of a vertex, without its lists
};

bool ply_probe(struct span head)
{
    return span_starts_with(head, "ply") && span_is(scan_word(&head), "ply") &&
           is_all_blank(scan_line(&head)) && memmem(head.data, head.size, "format ", strlen("format "));
}

static struct element *element_at(const struct ply *ply, size_t index)
{
    return (struct element *)ply->elements.data + index;
}

static const struct property *properties_of(const struct ply *ply, const struct element *element)
{
    return element->property_count ? (const struct property *)ply->properties.data + element->first_property
                                   : nullptr;
}

static bool parse_type(struct span word, enum dtype *dtype)
{
    static const char *const old_names[DTYPE_COUNT] = {
        [DTYPE_I8] = "char", [DTYPE_U8] = "uchar", [DTYPE_I16] = "short", [DTYPE_U16] = "ushort",
        [DTYPE_I32] = "int", [DTYPE_U32] = "uint", [DTYPE_F32] = "float", [DTYPE_F64] = "double",
    };
    for (*dtype = 0; *dtype < DTYPE_COUNT; ++*dtype)
        if (span_is(word, dtype_name(*dtype)) || (old_names[*dtype] && span_is(word, old_names[*dtype])))
            return true;
    return false;
}

static bool fail_in_header(const struct ply *ply, const char *expected, struct error *error)
{
    return fail_at(error, ply->lines.number, "the PLY header is malformed; expected %s", expected);
}

static bool parse_format(struct ply *ply, struct span line, struct error *error)
{
    struct span encoding = scan_word(&line);
    ply->is_ascii = span_is(encoding, "ascii");
    ply->big_endian = span_is(encoding, "binary_big_endian");
    ply->has_format = ply->is_ascii || ply->big_endian || span_is(encoding, "binary_little_endian");
    return ply->has_format || fail_in_header(ply, "ascii, binary_little_endian or binary_big_endian", error);
}

static bool parse_element(struct ply *ply, struct span line, struct error *error)
{
    struct element element = {.first_property = ply->property_count};
    bool is_vertex = span_is(scan_word(&line), "vertex");
    if (!ply->has_format || !scan_count_word(&line, &element.count) || (is_vertex && ply->has_vertices))
        return fail_in_header(ply, "'format', then 'element NAME COUNT' once for each name", error);
    if (is_vertex) {
        ply->has_vertices = true;
        ply->vertices = ply->element_count;
    }
    TRY(buffer_reserve(&ply->elements, ply->element_count + 1, sizeof element, error));
    *element_at(ply, ply->element_count++) = element;
    return true;
}

static bool parse_property(struct ply *ply, struct span line, struct error *error)
{
    struct property property = {.count = 1};
    struct span type = scan_word(&line);
    if (span_is(type, "list")) {
        property.role = PROPERTY_LIST;
        if (!parse_type(scan_word(&line), &property.length_dtype) || dtype_is_float(property.length_dtype))
            return fail_in_header(ply, "an integer type for the list's length", error);
        type = scan_word(&line);
    }
    struct span name = scan_word(&line);
    if (!ply->element_count || !parse_type(type, &property.dtype) || !name.size)
        return fail_in_header(ply, "'property TYPE NAME' under an element, with a type such as float", error);
    TRY(buffer_reserve(&ply->properties, ply->property_count + 1, sizeof property, error));
    ((struct property *)ply->properties.data)[ply->property_count++] = property;

    struct element *element = element_at(ply, ply->element_count - 1);
    element->property_count++;
    element->has_lists |= property.role == PROPERTY_LIST;
    if (!ply->has_vertices || element != element_at(ply, ply->vertices) || property.role == PROPERTY_LIST)
        return true;
    struct record_field field = {.dtype = property.dtype, .big_endian = ply->big_endian};
    return record_add(&ply->record, field, name, error);
}

static bool parse_header(struct ply *ply, struct error *error)
{
    struct span line;
    TRY(header_next_line(&ply->lines, &line, error));
    if (!span_is(scan_word(&line), "ply"))
        return fail_in_header(ply, "'ply'", error);
    for (;;) {
        TRY(header_next_line(&ply->lines, &line, error));
        struct span keyword = scan_word(&line);
        if (span_is(keyword, "end_header"))
            return ply->has_vertices || fail(error, "has no 'vertex' element; only vertices are read");
        if (span_is(keyword, "format") && !ply->has_format)
            TRY(parse_format(ply, line, error));
        else if (span_is(keyword, "element"))
            TRY(parse_element(ply, line, error));
        else if (span_is(keyword, "property"))
            TRY(parse_property(ply, line, error));
    }
}

// Takes one binary item, and copies its columns to `*columns` unless that is nullptr.
// False if it does not fit.
static bool take_item(const struct ply *ply, const struct element *element, struct span *rest, char **columns)
{
    const struct property *properties = properties_of(ply, element);
    for (size_t i = 0; i < element->property_count; i++) {
        uint64_t count = 1;
        bool is_list = properties[i].role == PROPERTY_LIST;
        if (is_list) {
            size_t size = dtype_size(properties[i].length_dtype);
            TRY(size <= rest->size);
            count = load_unsigned(scan_bytes(rest, size).data, size, ply->big_endian);
        }
        size_t size = dtype_size(properties[i].dtype);
        TRY(count <= rest->size && count * size <= rest->size);
        struct span values = scan_bytes(rest, count * size);
        if (*columns && !is_list)
            *columns = mempcpy(*columns, values.data, values.size);
    }
    return true;
}

// Faces are usually all alike. If they then fill the file exactly, only the first and last are looked at.
static bool take_binary_element(const struct ply *ply, size_t index, struct span *rest)
{
    const struct element *element = element_at(ply, index);
    char *no_columns = nullptr;
    struct span after_first = *rest;
    if (!element->count)
        return true;
    TRY(take_item(ply, element, &after_first, &no_columns));
    size_t item_size = rest->size - after_first.size;
    uint128 size = (uint128)item_size * element->count;
    struct span last = {rest->data + rest->size - item_size, item_size};
    bool fills_file = size == rest->size && index != ply->vertices && index + 1 == ply->element_count &&
                      take_item(ply, element, &last, &no_columns) && !last.size;
    if (!element->has_lists || fills_file)
        return size <= rest->size && scan_bytes(rest, (size_t)size).data;
    for (uint64_t i = 0; i < element->count; i++)
        TRY(take_item(ply, element, rest, &no_columns));
    return true;
}

// An item is a line.
static bool take_ascii_element(const struct element *element, struct span *rest, uint64_t *lines)
{
    for (uint64_t left = element->property_count ? element->count : 0; left; ++*lines) {
        TRY(rest->size);
        left -= !is_all_blank(scan_line(rest));
    }
    return true;
}

// Also moves the line number up to the vertices.
static bool find_vertices(struct ply *ply, struct span *vertices, struct error *error)
{
    TRY(source_spool(ply->lines.source, error));
    struct span rest = {source_mapped(ply->lines.source), source_remaining(ply->lines.source)};
    for (size_t i = 0; i < ply->element_count; i++) {
        const char *start = rest.data;
        uint64_t lines = 0;
        if (ply->is_ascii ? !take_ascii_element(element_at(ply, i), &rest, &lines)
                          : !take_binary_element(ply, i, &rest))
            return fail(error, "truncated: it holds less than its header declares; copy or write it again");
        if (i < ply->vertices)
            ply->lines.number += lines;
        if (i == ply->vertices)
            *vertices = (struct span){start, (size_t)(rest.data - start)};
    }
    return is_all_blank(rest) ||
           fail(error, "holds more than its header declares; check the counts of its elements");
}

static struct source *copy_without_lists(const struct ply *ply, struct span vertices, struct error *error)
{
    const struct element *element = element_at(ply, ply->vertices);
    char *records = allocate(element->count, ply->record.size, error);
    char *end = records;
    for (uint64_t i = 0; records && i < element->count; i++)
        take_item(ply, element, &vertices, &end);
    return records ? source_from_allocation(records, (size_t)(end - records), error) : nullptr;
}

static bool open_vertices(struct ply *ply, struct input *input, struct array *array, struct error *error)
{
    const struct element *element = element_at(ply, ply->vertices);
    bool is_uneven = element->has_lists && !ply->is_ascii;
    if (ply->element_count > 1 || is_uneven) {
        struct span vertices = {};
        TRY(find_vertices(ply, &vertices, error));
        TRY(input_replace_source(input, array,
                                 is_uneven ? copy_without_lists(ply, vertices, error)
                                           : source_from_memory(vertices.data, vertices.size, error)));
    }
    if (!ply->is_ascii) {
        snprintf(array->details, sizeof array->details, "binary, %s-endian",
                 ply->big_endian ? "big" : "little");
        return record_open(&ply->record, (struct dense_layout){.shape = {1, {element->count}}}, array, error);
    }
    struct declared_table table = {.rows = element->count, .first_line = ply->lines.number + 1};
    return points_open_text(input, array, &ply->record, properties_of(ply, element), element->property_count,
                            table, error);
}

static bool ply_open(struct input *input, const struct member *, struct array *array, struct error *error)
{
    struct ply ply = {.lines.source = array->source};
    bool opened = parse_header(&ply, error) && open_vertices(&ply, input, array, error);
    buffer_free(&ply.elements);
    buffer_free(&ply.properties);
    record_free(&ply.record);
    return opened;
}

const struct reader ply_reader = {.open = ply_open};
