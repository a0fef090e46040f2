// The Point Cloud Library's PCD: a header of keywords, then the points as text, as records, or field by field
// under LZF.
#include <inttypes.h>
#include <lzf.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "input/formats/header.h"
#include "input/formats/points.h"
#include "input/formats/readers.h"
#include "input/formats/strided.h"

#define MAX_LZF_RATIO 88
#define POINTS_AT_ONCE (32 * KIB)

enum keyword { FIELDS, SIZE, TYPE, COUNT, WIDTH, HEIGHT, POINTS, DATA, KEYWORD_COUNT };
static const char *const keywords[KEYWORD_COUNT] = {"FIELDS", "SIZE",   "TYPE",   "COUNT",
                                                    "WIDTH",  "HEIGHT", "POINTS", "DATA"};

struct pcd {
    struct header_lines lines;
    char *values[KEYWORD_COUNT]; // the rest of each keyword's line, or nullptr
    uint64_t points;
    struct property *properties;
    size_t property_count;
    struct record_type record;
};

bool pcd_probe(struct span head)
{
    head.size = smaller(head.size, 16 * KIB);
    while (span_starts_with(head, "#"))
        scan_line(&head);
    return (span_starts_with(head, "VERSION ") || span_starts_with(head, "FIELDS ")) &&
           memmem(head.data, head.size, "\nSIZE ", strlen("\nSIZE ")) &&
           memmem(head.data, head.size, "\nDATA ", strlen("\nDATA "));
}

static struct span value_of(const struct pcd *pcd, enum keyword keyword)
{
    return span_of(pcd->values[keyword] ? pcd->values[keyword] : "");
}

static bool read_header(struct pcd *pcd, struct error *error)
{
    while (!pcd->values[DATA]) {
        struct span line;
        TRY(header_next_line(&pcd->lines, &line, error));
        struct span word = scan_word(&line);
        for (enum keyword keyword = 0; keyword < KEYWORD_COUNT; keyword++) {
            if (!span_is(word, keywords[keyword]))
                continue;
            if (pcd->values[keyword])
                return fail_at(error, pcd->lines.number, "the PCD header gives %s twice; remove one",
                               keywords[keyword]);
            TRY(pcd->values[keyword] = copy_text(line.data, line.size, error));
        }
    }
    return true;
}

// `count` keeps its value if the keyword is absent.
static bool parse_count(const struct pcd *pcd, enum keyword keyword, uint64_t *count, struct error *error)
{
    struct span text = value_of(pcd, keyword);
    return !pcd->values[keyword] || (scan_count(&text, count) && is_all_blank(text)) ||
           fail(error, "the PCD header's %s is not a count; correct it", keywords[keyword]);
}

static bool count_points(struct pcd *pcd, struct error *error)
{
    uint64_t width = 0;
    uint64_t height = 1;
    TRY(parse_count(pcd, WIDTH, &width, error) && parse_count(pcd, HEIGHT, &height, error));
    uint128 area = (uint128)width * height;
    pcd->points = (uint64_t)area & INT64_MAX;
    TRY(parse_count(pcd, POINTS, &pcd->points, error));
    if (pcd->values[WIDTH] ? pcd->points != area : !pcd->values[POINTS])
        return fail(error, "the PCD header's POINTS is not WIDTH times HEIGHT; correct it");
    return true;
}

static bool add_field(struct pcd *pcd, struct span name, struct property property, struct error *error)
{
    pcd->properties[pcd->property_count++] = property;
    if (property.role == PROPERTY_PADDING)
        return record_pad(&pcd->record, smaller(property.count, UINT32_MAX) * dtype_size(property.dtype),
                          error);
    struct record_field field = {.dtype = property.dtype};
    struct record_type part = {.fields = &field, .count = 1, .size = dtype_size(property.dtype)};
    return record_add_part(&pcd->record, &part, name, property.count, error);
}

static bool parse_fields(struct pcd *pcd, struct error *error)
{
    struct span names = value_of(pcd, FIELDS);
    struct span sizes = value_of(pcd, SIZE);
    struct span types = value_of(pcd, TYPE);
    struct span counts = value_of(pcd, COUNT);
    TRY(pcd->properties = allocate(names.size, sizeof *pcd->properties, error));
    for (struct span name; (name = scan_word(&names)).size;) {
        struct property property = {.role = span_is(name, "_") ? PROPERTY_PADDING : PROPERTY_COLUMN,
                                    .count = 1};
        struct span type = scan_word(&types);
        uint64_t size;
        if (!scan_count_word(&sizes, &size) || type.size != 1 ||
            !dtype_of_kind((char)(*type.data | ('a' - 'A')), size, &property.dtype) ||
            (pcd->values[COUNT] && !scan_count_word(&counts, &property.count)))
            return fail(error, "the PCD header lacks a valid SIZE, TYPE or COUNT for '%.*s'; correct it",
                        QUOTED(name));
        TRY(add_field(pcd, name, property, error));
    }
    if (!pcd->record.count || !is_all_blank(sizes) || !is_all_blank(types) || !is_all_blank(counts))
        return fail(error, "the PCD header's FIELDS do not match its SIZE, TYPE and COUNT; correct it");
    return true;
}

// Compressed data holds all the points' first field, then all their second, and so on.
struct planes {
    const struct pcd *pcd;
    bool has_padding; // PCL leaves it out
    const char *bytes;
    char *records;
};

static bool interleave(void *context, uint64_t index, unsigned, struct error *)
{
    const struct planes *planes = context;
    const struct pcd *pcd = planes->pcd;
    uint64_t first = index * POINTS_AT_ONCE;
    size_t count = smaller(POINTS_AT_ONCE, pcd->points - first);
    const char *plane = planes->bytes;
    char *out = planes->records + first * pcd->record.size;
    for (size_t i = 0; i < pcd->property_count; i++) {
        size_t size = pcd->properties[i].count * dtype_size(pcd->properties[i].dtype);
        if (pcd->properties[i].role == PROPERTY_COLUMN || planes->has_padding) {
            copy_runs(size, out, pcd->record.size, plane + first * size, size, count);
            plane += pcd->points * size;
        }
        out += size;
    }
    return true;
}

static bool take_compressed(const struct pcd *pcd, struct span *packed, size_t *size, struct error *error)
{
    enum { SIZE_BYTES = 4, SIZES_BYTES = 8 };
    struct source *source = pcd->lines.source;
    TRY(source_spool(source, error));
    struct span rest = {source_mapped(source), source_remaining(source)};
    if (rest.size < SIZES_BYTES || load_unsigned(rest.data, SIZE_BYTES, false) > rest.size - SIZES_BYTES)
        return fail(error, "truncated: the compressed data stops short; copy or write it again");
    *packed = (struct span){rest.data + SIZES_BYTES, load_unsigned(rest.data, SIZE_BYTES, false)};
    *size = load_unsigned(rest.data + SIZE_BYTES, SIZE_BYTES, false);
    return true;
}

static bool unpack_records(const struct pcd *pcd, unsigned threads, char **records, struct error *error)
{
    struct span packed;
    size_t size;
    TRY(take_compressed(pcd, &packed, &size, error));
    uint128 column_bytes = 0;
    for (size_t i = 0; i < pcd->record.count; i++)
        column_bytes += dtype_size(pcd->record.fields[i].dtype);
    bool has_padding = size == (uint128)pcd->record.size * pcd->points;
    if ((size != column_bytes * pcd->points && !has_padding) || size > packed.size * MAX_LZF_RATIO)
        return fail(error,
                    "the compressed data does not match the header's %" PRIu64 " points; write it again",
                    pcd->points);
    char *bytes = allocate(size, 1, error);
    TRY(bytes);
    bool unpacked = lzf_decompress(packed.data, (unsigned)packed.size, bytes, (unsigned)size) == size ||
                    fail(error, "the compressed data is damaged; copy or write it again");
    unpacked = unpacked && (*records = allocate(pcd->points, pcd->record.size, error)) &&
               parallel_for(threads, divide_up(pcd->points, POINTS_AT_ONCE), interleave,
                            &(struct planes){pcd, has_padding, bytes, *records}, error);
    free(bytes);
    return unpacked;
}

static bool open_points(const struct pcd *pcd, struct input *input, struct array *array, struct error *error)
{
    struct span value = value_of(pcd, DATA);
    struct span encoding = scan_word(&value);
    if (span_is(encoding, "ascii")) {
        struct declared_table table = {.rows = pcd->points, .first_line = pcd->lines.number + 1};
        return points_open_text(input, array, &pcd->record, pcd->properties, pcd->property_count, table,
                                error);
    }
    bool is_compressed = span_is(encoding, "binary_compressed");
    if (!is_compressed && !span_is(encoding, "binary"))
        return fail_at(error, pcd->lines.number,
                       "unknown DATA '%.*s'; expected ascii, binary or binary_compressed", QUOTED(encoding));
    if (is_compressed && pcd->points) {
        char *records = nullptr;
        TRY(unpack_records(pcd, input->options->threads, &records, error));
        TRY(input_replace_source(input, array,
                                 source_from_allocation(records, pcd->points * pcd->record.size, error)));
    }
    snprintf(array->details, sizeof array->details, "%.*s", QUOTED(encoding));
    struct dense_layout layout = {.shape = {1, {pcd->points}}, .allows_trailer = true};
    return record_open(&pcd->record, layout, array, error);
}

static bool pcd_open(struct input *input, const struct member *, struct array *array, struct error *error)
{
    struct pcd pcd = {.lines.source = array->source};
    bool opened = read_header(&pcd, error) && count_points(&pcd, error) && parse_fields(&pcd, error) &&
                  open_points(&pcd, input, array, error);
    for (enum keyword keyword = 0; keyword < KEYWORD_COUNT; keyword++)
        free(pcd.values[keyword]);
    free(pcd.properties);
    record_free(&pcd.record);
    return opened;
}

const struct reader pcd_reader = {.open = pcd_open};
