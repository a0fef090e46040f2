// A result as one line of JSON. cJSON would round numbers, so it gets them already spelled; and since a
// listing may have millions of entries, each is a small tree of its own, laid out in scratch memory.
#include <cJSON.h>
#include <limits.h>
#include <unistr.h>

#include "output/fields.h"
#include "output/forms.h"

// What a byte of text can grow to: \u001f.
#define PRINTED_BYTES 6

struct extent {
    size_t nodes, text;
};

struct tree {
    cJSON *nodes;
    char *text;
};

static void measure(const struct value *value, struct extent *extent)
{
    extent->nodes++;
    extent->text += NUMBER_CHARS;
    if (value->kind == VALUE_TEXT)
        extent->text += value->count * PRINTED_BYTES;
    for (size_t i = 0; value->kind == VALUE_INDEX && i < value->count; i++)
        measure(&(struct value){.kind = VALUE_INTEGER}, extent);
    for (size_t i = 0; value->kind == VALUE_LIST && i < value->count; i++)
        measure(&value->items[i], extent);
    for (size_t i = 0; value->kind == VALUE_RECORD && i < value->count; i++) {
        extent->text += strlen(value->fields[i].name);
        measure(&value->fields[i].value, extent);
    }
}

// cJSON ends a string at a NUL, so that is replaced like the bytes that are not UTF-8.
static size_t copy_as_utf8(const char *text, size_t size, char *out)
{
    size_t copied = 0;
    for (size_t at = 0; at < size;) {
        ucs4_t character;
        at += (size_t)u8_mbtouc(&character, (const uint8_t *)text + at, size - at);
        copied += (size_t)u8_uctomb((uint8_t *)out + copied, character ? character : 0xfffd, 4);
    }
    out[copied] = '\0';
    return copied;
}

static cJSON *build(struct tree *tree, const struct value *value);

static void build_children(struct tree *tree, const struct value *value, cJSON **link)
{
    for (size_t i = 0; i < value->count; i++) {
        struct value child = value->kind == VALUE_INDEX  ? integer_value(value->index[i])
                             : value->kind == VALUE_LIST ? value->items[i]
                                                         : value->fields[i].value;
        if (value->kind == VALUE_RECORD && child.kind == VALUE_OMITTED)
            continue;
        *link = build(tree, &child);
        (*link)->string = value->kind == VALUE_RECORD ? (char *)value->fields[i].name : nullptr;
        link = &(*link)->next;
    }
}

static cJSON *build(struct tree *tree, const struct value *value)
{
    cJSON *node = tree->nodes++;
    *node = (cJSON){.type = cJSON_NULL, .valuestring = tree->text};
    switch (value->kind) {
    case VALUE_INTEGER:
        node->type = cJSON_Raw;
        tree->text += spell_integer(value->integer, tree->text) + 1;
        break;
    case VALUE_FLOAT:
        node->type = isfinite(value->real) ? cJSON_Raw : cJSON_String;
        tree->text += spell_float(value->real, tree->text) + 1;
        break;
    case VALUE_TEXT:
        node->type = cJSON_String;
        tree->text += copy_as_utf8(value->text, value->count, tree->text) + 1;
        break;
    case VALUE_INDEX:
    case VALUE_LIST:
    case VALUE_RECORD:
        node->type = value->kind == VALUE_RECORD ? cJSON_Object : cJSON_Array;
        build_children(tree, value, &node->child);
        break;
    default:
        break;
    }
    return node;
}

// `*json` lies in `scratch`.
static bool spell_object(const struct field *fields, size_t count, struct buffer *scratch, struct span *json,
                         struct error *error)
{
    struct value record = record_value(fields, count);
    struct extent extent = {};
    measure(&record, &extent);
    TRY(buffer_reserve(scratch, extent.nodes * sizeof(cJSON) + 2 * extent.text, 1, error));
    struct tree tree = {scratch->data, (char *)scratch->data + extent.nodes * sizeof(cJSON)};
    char *printed = tree.text + extent.text;
    if (!cJSON_PrintPreallocated(build(&tree, &record), printed, (int)smaller(extent.text, INT_MAX), false))
        return fail(error, "the result is too large for JSON; use --print");
    *json = (struct span){printed, strlen(printed)};
    return true;
}

// The result with an empty listing, cut open between that listing's brackets.
struct json_line {
    const struct listing *listing;
    struct span before, after;
};

static bool format_entries(const void *context, uint64_t first, size_t count, struct page *page,
                           struct error *error)
{
    const struct json_line *line = context;
    const struct listing *listing = line->listing;
    if (!first)
        page_add(page, line->before);
    for (uint64_t i = first; i < first + count; i++) {
        struct field fields[MAX_ENTRY_FIELDS];
        struct span entry;
        TRY(spell_object(fields, listing->entry(listing->context, i, fields), &page->scratch, &entry, error));
        if (i)
            page_add_char(page, ',');
        page_add(page, entry);
    }
    if (!listing->name || first + count == listing->count) {
        page_add(page, line->after);
        page_add_char(page, '\n');
    }
    return true;
}

static bool print_line(struct printer *printer, const struct result *result, struct buffer *scratch,
                       struct error *error)
{
    const struct listing *listing = &result->listing;
    struct result_fields fields;
    result_fields(result, &fields);
    struct span json;
    size_t cut = 0;
    if (listing->name) {
        struct field *last = &fields.all[fields.count - 1];
        last[1] = last[0];
        last[0] = (struct field){listing->name, list_value(nullptr, 0)};
        TRY(spell_object(fields.all, fields.count++, scratch, &json, error));
        cut = json.size - strlen("]}");
    }
    TRY(spell_object(fields.all, fields.count, scratch, &json, error));
    struct json_line line = {listing, {json.data, cut}, {json.data + cut, json.size - cut}};
    struct items entries = {listing->name ? listing->count : 0, 128, format_entries, &line};
    return printer_write_items(printer, PASSAGE_TEXT, (struct span){}, &entries, error);
}

bool print_json(struct printer *printer, const struct result *result, struct error *error)
{
    struct buffer scratch = {};
    bool printed = print_line(printer, result, &scratch, error);
    buffer_free(&scratch);
    return printed;
}
