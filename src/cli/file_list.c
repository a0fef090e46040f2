// --files-from
#include "base/span.h"
#include "cli/checks.h"

// Leaves a NUL after the text.
static bool read_all(const char *path, char **copy, struct span *text, struct error *error)
{
    struct source *source = source_open(path, error);
    bool is_read = source && source_peek(source, SIZE_MAX, text, error) &&
                   (text->data = *copy = copy_text(text->data, text->size, error)) &&
                   source_check_unchanged(source, error);
    source_close(source);
    return is_read;
}

static bool split_names(struct options *options, struct span text, struct error *error)
{
    if (!options->null_separated && memchr(text.data, '\0', text.size))
        return fail(error, "the list holds NUL bytes; add -0 if they separate the names");
    while (text.size) {
        struct span name = take_until(&text, options->null_separated ? '\0' : '\n');
        if (!options->null_separated && name.size && name.data[name.size - 1] == '\r')
            name.size--;
        if (!name.size)
            continue;
        TRY(buffer_reserve(&options->list_names, options->file_count + 1, sizeof(char *), error));
        options->files = options->list_names.data;
        char *file = options->files[options->file_count++] = (char *)name.data;
        file[name.size] = '\0';
    }
    return options->file_count || fail(error, "the list names no file; check the command that made it");
}

bool read_file_list(struct options *options, struct error *error)
{
    struct span text;
    return (read_all(options->files_from, &options->list_text, &text, error) &&
            split_names(options, text, error)) ||
           fail_in(error, options->files_from);
}
