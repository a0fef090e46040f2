// cJSON reads every number as a double, and ends a string at a NUL. So it gets a copy of the text in which
// numbers are marked strings, and NULs are spelled in a way that it lets through.
#include "compare/json_tree.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "base/scan.h"
#include "input/formats/format.h"

// Neither can occur in UTF-8.
#define NUMBER_MARK '\xff'
#define HIDDEN_NUL "\xc0\x80"

#define DIGITS "0123456789"

bool has_json_name(struct span name)
{
    return name_has_extension(name, ".json .jsonl .ndjson ");
}

bool is_json(struct input *input)
{
    struct span head;
    struct error ignored; // the next read meets it again
    if (has_json_name(input->inner_name))
        return true;
    TRY(input->format == csv_format && !input->options->format &&
        source_peek(input->source, KIB, &head, &ignored));
    scan_token(&head, BYTE_ORDER_MARK);
    return scan_token(&head, "{") && scan_token(&head, "\"");
}

// Also the words that Python writes for floats that are not finite.
static bool spells_number(const char *text)
{
    const char *rest = text + (*text == '-');
    if (!strcmp(text, "NaN") || !strcmp(rest, "Infinity"))
        return true;
    size_t digits = strspn(rest, DIGITS);
    char *end;
    return digits && !strpbrk(rest, "xX") && ((void)strtod(text, &end), !*end);
}

struct rewriter {
    struct span rest;
    char *out;
    int depth;
};

static void pass_on(struct rewriter *rewriter, size_t size)
{
    rewriter->out = mempcpy(rewriter->out, scan_bytes(&rewriter->rest, size).data, size);
}

static bool rewrite_string(struct rewriter *rewriter)
{
    struct span *rest = &rewriter->rest;
    for (pass_on(rewriter, 1); rest->size && *rest->data != '"';) {
        TRY((unsigned char)*rest->data >= ' ' && *rest->data != NUMBER_MARK && *rest->data != *HIDDEN_NUL);
        if (*rest->data != '\\') {
            pass_on(rewriter, 1);
        } else if (span_starts_with(*rest, "\\u0000")) {
            scan_bytes(rest, strlen("\\u0000"));
            rewriter->out = stpcpy(rewriter->out, HIDDEN_NUL);
        } else {
            // cJSON would read a \u with bad digits as a NUL.
            for (size_t i = 2; i < 6 && span_starts_with(*rest, "\\u"); i++)
                TRY(i < rest->size && isxdigit((unsigned char)rest->data[i]));
            pass_on(rewriter, smaller(2, rest->size));
        }
    }
    TRY(rest->size);
    pass_on(rewriter, 1);
    return true;
}

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '+' || byte == '-' || byte == '.';
}

static bool rewrite_word(struct rewriter *rewriter)
{
    struct span word = {rewriter->rest.data, 0};
    while (word.size < rewriter->rest.size && is_word_byte(word.data[word.size]))
        word.size++;
    if (span_is(word, "true") || span_is(word, "false") || span_is(word, "null")) {
        pass_on(rewriter, word.size);
        return true;
    }
    *rewriter->out++ = '"';
    *rewriter->out++ = NUMBER_MARK;
    pass_on(rewriter, word.size);
    *rewriter->out = '\0';
    TRY(spells_number(rewriter->out - word.size));
    *rewriter->out++ = '"';
    return true;
}

// Stops at the first fault.
static bool rewrite(struct rewriter *rewriter)
{
    while (rewriter->rest.size) {
        char byte = *rewriter->rest.data;
        rewriter->depth += (byte == '[' || byte == '{') - (rewriter->depth && (byte == ']' || byte == '}'));
        TRY(rewriter->depth <= CJSON_NESTING_LIMIT);
        if (byte == '"')
            TRY(rewrite_string(rewriter));
        else if (is_word_byte(byte))
            TRY(rewrite_word(rewriter));
        else if (byte && strchr("{}[]:, \t\r\n", byte))
            pass_on(rewriter, 1);
        else
            return false;
    }
    return true;
}

static bool refuse(const char *text, const char *fault, struct error *error)
{
    uint64_t line = 1;
    for (; text < fault; text++)
        line += *text == '\n';
    return fail_at(error, line, "this is not valid JSON, or it is cut short; check the step that wrote it");
}

// The text ends at `end`, where `is_whole` is false if a fault follows.
static bool parse_documents(const char *text, const char *end, bool is_whole, cJSON *documents,
                            struct error *error)
{
    struct span rest = {text, (size_t)(end - text)};
    for (scan_blanks(&rest); rest.size; scan_blanks(&rest)) {
        const char *stop = rest.data;
        errno = 0;
        cJSON *document = cJSON_ParseWithLengthOpts(rest.data, rest.size + 1, &stop, false);
        if (!document && errno == ENOMEM)
            return fail(error, "too little memory for this much JSON; store large results as arrays");
        if (!document)
            return refuse(text, stop, error);
        cJSON_AddItemToArray(documents, document);
        scan_bytes(&rest, (size_t)(stop - rest.data));
    }
    return (is_whole && documents->child) || refuse(text, end, error);
}

static bool read_documents(struct input *input, struct buffer *copy, cJSON *documents, struct error *error)
{
    TRY(source_spool(input->source, error));
    struct rewriter rewriter = {.rest = {source_mapped(input->source), source_remaining(input->source)}};
    if (span_starts_with(rewriter.rest, BYTE_ORDER_MARK))
        scan_bytes(&rewriter.rest, strlen(BYTE_ORDER_MARK));
    // At worst, each digit and comma grow from two bytes to five.
    TRY(buffer_reserve(copy, rewriter.rest.size + 2, 3, error));
    rewriter.out = copy->data;
    bool is_whole = rewrite(&rewriter);
    *rewriter.out = '\0';
    TRY(source_check_unchanged(input->file_source, error));
    if (rewriter.depth > CJSON_NESTING_LIMIT)
        return fail(error, "its lists and objects nest over %d deep; flatten them", CJSON_NESTING_LIMIT);
    return parse_documents(copy->data, rewriter.out, is_whole, documents, error);
}

cJSON *json_tree_read(struct input *input, struct error *error)
{
    struct buffer copy = {};
    cJSON *documents = cJSON_CreateArray();
    bool succeeded = documents ? read_documents(input, &copy, documents, error)
                               : fail(error, "too little memory; free some");
    buffer_free(&copy);
    if (succeeded)
        return documents;
    cJSON_Delete(documents);
    error_blame(error, input->file);
    return nullptr;
}

static struct cell word_cell(const char *word)
{
    return (struct cell){CELL_WORD, .text = span_of(word)};
}

static struct cell number_cell(const char *text)
{
    const char *digits = text + (*text == '-');
    errno = 0;
    if (digits[strspn(digits, DIGITS)]) {
        double value = strtod(text, nullptr);
        return errno && isinf(value) ? word_cell(text)
                                     : (struct cell){CELL_FLOAT, .number = number_from_double(value)};
    }
    struct number number = *text == '-' ? number_from_int64(strtoll(text, nullptr, 10))
                                        : number_from_uint64(strtoull(text, nullptr, 10));
    return errno ? word_cell(text) : (struct cell){CELL_INTEGER, .number = number};
}

struct cell json_leaf_cell(const cJSON *leaf)
{
    if (cJSON_IsBool(leaf))
        return word_cell(cJSON_IsTrue(leaf) ? "true" : "false");
    if (!cJSON_IsString(leaf))
        return word_cell(cJSON_IsArray(leaf) ? "[]" : cJSON_IsObject(leaf) ? "{}" : "null");
    const char *text = leaf->valuestring;
    if (*text == NUMBER_MARK)
        return number_cell(text + 1);
    // As arrstat writes them.
    if (!strcmp(text, "nan") || !strcmp(text, "inf") || !strcmp(text, "-inf"))
        return number_cell(text);
    return (struct cell){CELL_TEXT, .text = span_of(text)};
}
