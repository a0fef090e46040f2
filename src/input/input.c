#include "input/input.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/scan.h"
#include "input/flatten.h"
#include "input/formats/format.h"
#include "input/formats/module.h"
#include "input/read_ahead.h"

static bool stat_file(const char *path, struct stat *status)
{
    return strcmp(path, "-") ? !stat(path, status) : !fstat(STDIN_FILENO, status);
}

// A file's own name may hold colons, so the longest part that exists is the file. Gives its length, or 0.
static size_t find_file(const char *argument, struct stat *status)
{
    size_t size = strlen(argument);
    if (stat_file(argument, status))
        return size;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", argument);
    for (char *colon; (colon = strrchr(path, ':'));) {
        *colon = '\0';
        if (stat_file(path, status))
            return (size_t)(colon - path);
    }
    return 0;
}

bool input_stat(const char *argument, struct stat *status)
{
    return find_file(argument, status);
}

uint64_t input_file_size(const char *argument)
{
    struct stat status;
    size_t size = find_file(argument, &status);
    if (!size)
        return 0;
    bool is_standard_input = size == 1 && *argument == '-';
    return S_ISREG(status.st_mode) && !is_standard_input ? (uint64_t)status.st_size : UNKNOWN_SIZE;
}

static bool split_argument(struct input *input, const char *argument, const char **pattern,
                           struct error *error)
{
    struct stat status;
    size_t size = strchr(argument, ':') ? find_file(argument, &status) : 0;
    if (size && argument[size])
        *pattern = argument + size + 1;
    return (input->file = copy_text(argument, size ? size : strlen(argument), error));
}

static bool unpack(struct input *input, struct error *error)
{
    struct span *name = &input->inner_name;
    input->packing = input->format;
    input->source =
        read_ahead_of(input->packing->unpack(input->file_source, error), input->options->threads, error);
    TRY(input->source);
    const struct format *named = format_of_name(*name);
    if (named && named->unpack)
        name->size = (size_t)(strrchr(name->data, '.') - name->data);
    return format_detect(input->source, *name, input->options, &input->format, error);
}

static bool find_format(struct input *input, struct error *error)
{
    const struct format *chosen = nullptr;
    input->inner_name = span_of(input->file);
    TRY(!input->options->format || format_parse(input->options->format, &chosen, error));
    input->source = input->file_source = source_open(input->file, error);
    TRY(input->source);
    if (input->options->is_shard)
        source_checksum_stream(input->source);
    TRY(format_detect(input->source, input->inner_name, input->options, &input->format, error));

    // --format raw takes the bytes as they are, unless the name says that they are packed.
    if (chosen && chosen == raw_format && format_of_name(input->inner_name) != input->format)
        input->format = raw_format;
    if (chosen && chosen->unpack)
        input->format = chosen;
    TRY(!input->format->unpack || unpack(input, error));
    if (chosen && !chosen->unpack)
        input->format = chosen;
    if (input->format->unpack)
        return fail(error, "is compressed twice; unpack it once, and pipe that in");
    if (input->format == raw_format && !chosen && format_of_name(input->inner_name) == csv_format)
        return fail(error, "holds binary data, not text; if it is raw, give --format raw and --dtype");
    return !input->format->refusal || fail(error, "%s", input->format->refusal);
}

static int compare_members(const void *a, const void *b)
{
    return strcmp(((const struct member *)a)->name, ((const struct member *)b)->name);
}

// HDF5's leading slash may be left out.
static const char *name_as_typed(const char *name, const char *pattern)
{
    return name + (*name == '/' && *pattern != '/');
}

// A name wins over a glob, since names may hold brackets.
static bool pick_members(struct input *input, const char *pattern, struct error *error)
{
    struct member *members = input->members.data;
    const char *exact = nullptr;
    for (size_t i = 0; i < input->count; i++)
        if (!strcmp(members[i].name, pattern) ||
            (!exact && !strcmp(name_as_typed(members[i].name, pattern), pattern)))
            exact = members[i].name;
    input->picked_by_name = exact;

    size_t kept = 0;
    for (size_t i = 0; i < input->count; i++) {
        char *name = members[i].name;
        if (exact ? name == exact : !fnmatch(pattern, name_as_typed(name, pattern), 0))
            members[kept++] = members[i];
        else
            free(name);
    }
    input->count = kept;
    return kept || fail(error, "has no array '%s'; arrstat info lists them", pattern);
}

static bool list_members(struct input *input, const char *pattern, struct error *error)
{
    TRY(source_spool(input->source, error) && input->reader->list(input, error));
    if (!input->count)
        return fail(error, "holds no arrays; check the step that wrote it");
    struct member *members = input->members.data;
    qsort(members, input->count, sizeof *members, compare_members);
    for (size_t i = 1; i < input->count; i++)
        if (!compare_members(&members[i - 1], &members[i]))
            return fail(error, "has two arrays named '%s'; write it again with one", members[i].name);
    TRY(!pattern || pick_members(input, pattern, error));
    input->names = allocate(input->count, sizeof *input->names, error);
    TRY(input->names);
    for (size_t i = 0; i < input->count; i++)
        input->names[i] = members[i].name;
    return true;
}

static bool open_input(struct input *input, const char *argument, struct error *error)
{
    const char *pattern = nullptr;
    TRY(split_argument(input, argument, &pattern, error) && find_format(input, error));
    input->reader = input->format->reader;
    TRY(input->reader || module_load(input->format->module, &input->reader, error));
    if (input->reader->list)
        return list_members(input, pattern, error);
    input->count = 1;
    return !pattern ||
           fail(error, "%s files have no named arrays; leave out ':%s'", input->format->name, pattern);
}

bool input_open(struct input *input, const char *argument, const struct read_options *options,
                struct error *error)
{
    *input = (struct input){.options = options};
    if (open_input(input, argument, error))
        return true;
    error_blame(error, input->file ? input->file : argument);
    input_close(input);
    return false;
}

bool input_apply_options(struct array *array, struct error *error)
{
    const struct read_options *options = array->options;
    array_select_all(array);
    if (options->shape.rank && array->schema.columns)
        TRY(flatten_table(array, error));
    if (options->shape.rank)
        TRY(array_reshape(array, &options->shape, error));
    return !options->columns || selection_parse(options->columns, &array->schema, &array->selection, error);
}

static void describe_packing(const struct input *input, struct array *array)
{
    size_t used = strlen(array->details);
    if (input->packing)
        snprintf(array->details + used, sizeof array->details - used, "%sunpacked from %s", used ? ", " : "",
                 input->packing->name);
}

bool input_open_array(struct input *input, size_t index, struct array *array, struct error *error)
{
    const struct member *member = input->names ? (struct member *)input->members.data + index : nullptr;
    *array = (struct array){
        .file = input->file,
        .name = member ? member->name : nullptr,
        .format = input->format->name,
        .options = input->options,
        .file_source = input->file_source,
    };
    if (!member) {
        array->source = input->source;
        input->source = input->file_source; // the array closes any other
    }
    input->lacks_numbers = false;
    if (input->reader->open(input, member, array, error) && input_apply_options(array, error)) {
        describe_packing(input, array);
        return true;
    }
    array_close(array);
    if (member && !error->file[0])
        snprintf(error->file, sizeof error->file, "%s:%s", input->file, member->name);
    return fail_in(error, input->file);
}

void input_close(struct input *input)
{
    if (input->state)
        input->reader->close(input->state);
    struct member *members = input->members.data;
    for (size_t i = 0; members && i < input->count; i++)
        free(members[i].name);
    buffer_free(&input->members);
    free(input->names);
    if (input->source != input->file_source)
        source_close(input->source);
    if (input->file_source)
        source_prepare_to_close(input->file_source, input->options->threads);
    source_close(input->file_source);
    free(input->file);
    *input = (struct input){};
}

static bool has_numeric_table(struct input *input)
{
    struct array array;
    struct error ignored;
    input->reader = input->format->reader;
    TRY(input_open_array(input, 0, &array, &ignored));
    bool has_numbers = array_select_numeric(&array, &ignored);
    array_close(&array);
    return has_numbers;
}

// `input` has as much of a format as could be found.
static bool is_meant_as_array(struct input *input, bool is_readable)
{
    struct span name = input->inner_name;
    const struct format *named = format_of_name(name);
    bool may_be_prose = name_has_extension(name, ".txt .dat ");
    if (!is_readable)
        return named && !named->refusal && !named->unpack && named != raw_format && !may_be_prose;
    if (input->format == raw_format)
        return input->options->has_dtype && (named || name_has_extension(name, ".dat "));
    if (input->format == csv_format && !input->options->format)
        return may_be_prose ? has_numeric_table(input) : named == csv_format;
    return true;
}

bool input_is_array(const char *path, const struct read_options *options)
{
    struct error ignored;
    struct input input = {.options = options, .file = copy_text(path, strlen(path), &ignored)};
    bool is_array = !input.file || is_meant_as_array(&input, find_format(&input, &ignored));
    input_close(&input);
    return is_array;
}
