#include "compare/junit.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/escape.h"
#include "base/span.h"
#include "output/staged_file.h"

struct document {
    const struct junit *junit;
    const struct totals *totals;
};

static ssize_t append(void *context, const char *bytes, size_t size)
{
    struct written_text *text = context;
    struct error ignored;
    if (!buffer_reserve(&text->bytes, text->size + size + 1, 1, &ignored))
        return 0;
    *(char *)mempcpy((char *)text->bytes.data + text->size, bytes, size) = '\0';
    text->size += size;
    return (ssize_t)size;
}

// Not open_memstream(), which drops text without a sign when an allocation fails.
static FILE *open_text(struct written_text *text)
{
    return fopencookie(text, "w", (cookie_io_functions_t){.write = append});
}

// For text that is valid UTF-8 and has no control characters but line ends.
static void write_as_xml(const char *text, FILE *out)
{
    for (; *text; text++) {
        // Of such text, XML forbids only U+FFFE and U+FFFF.
        if (!strncmp(text, "\xef\xbf\xbe", 3) || !strncmp(text, "\xef\xbf\xbf", 3)) {
            fputs("&#xfffd;", out);
            text += 2;
        } else if (strchr("<>&\"", *text)) {
            fprintf(out, "&#%d;", *text);
        } else {
            fputc(*text, out);
        }
    }
}

static void write_name(const char *name, FILE *out)
{
    for (struct span rest = span_of(name); rest.size;) {
        char escaped[ESCAPED_CHARS + 1] = {};
        escape_next(&rest, escaped);
        write_as_xml(escaped, out);
    }
}

static bool open_case(struct junit *junit, const char *name)
{
    if (!junit->cases && !junit->has_failed)
        junit->cases = open_text(&junit->text);
    junit->has_failed |= !junit->cases;
    TRY(junit->cases);
    fputs("    <testcase classname=\"arrstat.compare\" name=\"", junit->cases);
    write_name(name, junit->cases);
    fputs("\">", junit->cases);
    return true;
}

// The report's first line is the message.
static bool write_failure(const struct outcome *outcome, FILE *out)
{
    struct written_text text = {};
    FILE *memory = open_text(&text);
    TRY(memory);
    write_report(outcome, false, false, memory);
    bool is_whole = !ferror(memory);
    is_whole &= !fclose(memory);
    char *report = text.bytes.data;
    char *line_end = is_whole && report ? strchr(report, '\n') : nullptr;
    if (line_end) {
        *line_end = '\0';
        fprintf(out, "<failure type=\"%s\" message=\"", verdict_name(outcome->verdict));
        write_as_xml(report, out);
        *line_end = '\n';
        fputs("\">", out);
        write_as_xml(report, out);
        fputs("</failure>", out);
    }
    free(report);
    return line_end;
}

void junit_add_outcome(struct junit *junit, const char *name, const struct outcome *outcome)
{
    if (!open_case(junit, name))
        return;
    junit->has_failed |= outcome->verdict != VERDICT_EQUAL && !write_failure(outcome, junit->cases);
    fputs("</testcase>\n", junit->cases);
}

void junit_add_error(struct junit *junit, const char *name, const struct error *error)
{
    if (!open_case(junit, name))
        return;
    fputs("<error message=\"", junit->cases);
    write_name(error->file, junit->cases);
    if (error->line)
        fprintf(junit->cases, ":%" PRIu64, error->line);
    fputs(*error->file ? ": " : "", junit->cases);
    write_name(error->message, junit->cases);
    fputs("\"/></testcase>\n", junit->cases);
}

static bool write_document(FILE *out, const void *context, struct error *error)
{
    const struct document *document = context;
    const struct totals *totals = document->totals;
    if (document->junit->has_failed)
        return fail(error, "too little memory for the report; free some, or lower --first");
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"arrstat compare\" tests=\"%" PRIu64 "\" failures=\"%" PRIu64
            "\" errors=\"%" PRIu64 "\">\n"
            "%s  </testsuite>\n</testsuites>\n",
            totals->equal + totals->unequal + totals->troubled, totals->unequal, totals->troubled,
            document->junit->text.size ? (char *)document->junit->text.bytes.data : "");
    return true;
}

bool junit_write(struct junit *junit, const char *path, const struct totals *totals, struct error *error)
{
    if (junit->cases) {
        junit->has_failed |= ferror(junit->cases) != 0;
        junit->has_failed |= fclose(junit->cases) != 0;
    }
    bool written = staged_file_write(path, write_document, &(struct document){junit, totals}, error);
    buffer_free(&junit->text.bytes);
    *junit = (struct junit){};
    return written;
}
