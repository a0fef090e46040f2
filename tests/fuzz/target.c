// The fuzz target runs the program's own main(). FUZZ_PARSER names the parser; an input's first byte picks
// the command line, and the rest is the file. Beyond what the sanitizers see, a pipe must give what the file
// gives, and a file must equal itself. It works in the current folder.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/integers.h"
#include "input/input.h"
#include "shard/partial.h"
#include "target.h"

#define MAX_WORDS 24
#define MAX_INPUT_BYTES (60 * KIB) // a pipe holds it all
// A few bytes can declare a sparse, empty or all-zero array that takes hours to list.
#define MAX_ELEMENTS 50000

struct outcome {
    int status;
    ssize_t size;
    char text[64 * KIB];
};

static const char *parser;
static int output;
static int messages; // standard error, which libFuzzer closes

// Reads the file, which "@" stands for.
static const char *const file_commands[] = {
    "colsum @ -p count,missing,sum,mean",
    "minmax @ -p min,argmin,max,argmax",
    "compare @ input",
    "mean3 @ -p points,count,mean",
    "info @ -p shape",
    "colsum @ --by row -c 1,0 --na -1,7 -p sum",
    "minmax @ --by column --shape -1,2 --forbid-nan -p min",
    "lu @ -p status,det",
    "compare @ other --atol 0.5 -p status,mismatches",
    "colsum @ --dtype i16 --offset 2 --skip 1 --delimiter ; --decimal , -p sum",
    "minmax @ --no-header --text 0 --by row -p max",
    "colsum @ --header --by all -p sum",
};

// Takes the input as an option's value.
static const char *const option_commands[] = {
    "colsum table.csv --columns",
    "colsum table.csv --na",
    "colsum table.csv --text",
    "colsum table.csv --delimiter",
    "colsum table.csv --print",
    "colsum table.csv --skip",
    "colsum table.csv --shard",
    "compare table.csv table.csv --allow",
    "colsum table.csv --format raw --dtype uint8 --shape",
    "colsum table.csv --format raw --dtype uint8 --na",
    "colsum table.csv --format raw --dtype",
};

static void require(bool condition, const char *what)
{
    if (!condition) {
        dprintf(messages, "finding: %s\n", what);
        abort();
    }
}

static void write_file(const char *name, const void *bytes, size_t size)
{
    int file = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    require(file >= 0 && write(file, bytes, size) == (ssize_t)size && !close(file), "cannot write a file");
}

static void pipe_in(const void *bytes, size_t size)
{
    int ends[2];
    require(!pipe(ends) && write(ends[1], bytes, size) == (ssize_t)size && !close(ends[1]) &&
                dup2(ends[0], STDIN_FILENO) >= 0 && !close(ends[0]),
            "cannot make a pipe");
}

// `last` is one more word, or nullptr.
static void run(const char *line, char *file, char *last, struct outcome *outcome)
{
    char text[256];
    snprintf(text, sizeof text, "arrstat %s", line);
    char *words[MAX_WORDS];
    int count = 0;
    for (char *rest = text; rest; count++) {
        words[count] = strsep(&rest, " ");
        words[count] = strcmp(words[count], "@") ? words[count] : file;
    }
    words[count] = last;
    count += last != nullptr;
    words[count++] = "--threads=1";
    words[count++] = "--device=cpu";
    words[count] = nullptr;

    int saved = dup(STDOUT_FILENO);
    require(saved >= 0 && !ftruncate(output, 0) && dup2(output, STDOUT_FILENO) >= 0,
            "cannot catch the output");
    outcome->status = arrstat_main(count, words);
    outcome->size = pread(output, outcome->text, sizeof outcome->text, 0);
    require(dup2(saved, STDOUT_FILENO) >= 0 && !close(saved), "cannot restore the output");
}

static bool is_small(const struct shape *shape)
{
    uint64_t rows = shape_rows(shape) == UNKNOWN_SIZE ? 1 : smaller(shape_rows(shape), UINT32_MAX);
    return larger(rows, 1) * larger(smaller(shape_columns(shape), UINT32_MAX), 1) <= MAX_ELEMENTS;
}

static bool has_small_arrays(const char *format)
{
    struct read_options options = {.format = format, .threads = 1};
    struct input input;
    struct error error;
    if (!input_open(&input, "input", &options, &error))
        return true;
    bool are_small = true;
    for (size_t i = 0; i < input.count; i++) {
        struct array array;
        if (!input_open_array(&input, i, &array, &error))
            continue;
        are_small &= is_small(&array.schema.shape);
        array_close(&array);
    }
    input_close(&input);
    return are_small;
}

static void fuzz_file(uint8_t choice, const uint8_t *bytes, size_t size)
{
    static struct outcome from_file, from_pipe;
    const char *line = file_commands[choice % COUNT_OF(file_commands)];
    bool detects = !strcmp(parser, "detect");
    char format[32];
    snprintf(format, sizeof format, "--format=%s", parser);
    write_file("input", bytes, size);
    if (!has_small_arrays(detects ? nullptr : parser))
        return;
    if (strstr(line, "other") && size) {
        write_file("other", bytes, size);
        int other = open("other", O_WRONLY);
        require(pwrite(other, "7", 1, (off_t)(size - larger(size / 16, 1))) == 1 && !close(other),
                "cannot write a file");
    }
    run(line, "input", detects ? nullptr : format, &from_file);
    bool compares_itself = !strcmp(line, "compare @ input");
    require(!compares_itself || from_file.status != STATUS_NO, "a file differs from itself");
    if (from_file.status && strstr(line, "info"))
        return; // it sees that a file is cut short, but does not read a pipe to its end
    pipe_in(bytes, size);
    run(line, "-", detects ? nullptr : format, &from_pipe);
    require(from_file.status == from_pipe.status, "a pipe gives another status");
    require(compares_itself ||
                (from_file.size == from_pipe.size && !memcmp(from_file.text, from_pipe.text, from_file.size)),
            "a pipe gives another result");
}

static void fuzz_json(uint8_t choice, const uint8_t *bytes, size_t size)
{
    static struct outcome outcome;
    write_file("input.json", bytes, size);
    if (choice % 2) {
        run("compare input.json stored.json --rtol 0.1 --exclude file --json", nullptr, nullptr, &outcome);
        return;
    }
    run("compare input.json input.json", nullptr, nullptr, &outcome);
    require(outcome.status != STATUS_NO, "a file differs from itself");
}

static void fuzz_partials(uint8_t choice, const uint8_t *bytes, size_t size)
{
    static struct outcome outcome;
    write_file("input", bytes, size);
    if (choice % 4) {
        char *text = strndup((const char *)bytes, size);
        FILE *file = fopen("input", "w");
        require(text && file, "cannot write a file");
        write_resealed_partials(file, text);
        fclose(file);
        free(text);
    }
    // A large result is still merged, but not listed.
    struct partials partials;
    struct error error;
    bool is_long =
        partials_load(&partials, (char *[]){"input"}, 1, &error) && !is_small(&partials.arrays->schema.shape);
    partials_free(&partials);
    run(is_long      ? "merge input -p shape"
        : choice % 2 ? "merge input"
                     : "merge input --json",
        nullptr, nullptr, &outcome);
}

// The library leaks when it rejects a damaged file.
const char *__lsan_default_suppressions(void)
{
    return "leak:libhdf5";
}

int LLVMFuzzerInitialize(int *, char ***)
{
    static const char table[] = "x,y,\"a,b\",site\n1,2.5,-3,north\n4,NA,6,south\n";
    static const char stored[] =
        "{\"file\":\"a\",\"shape\":[2,3],\"columns\":[{\"sum\":1.5,\"mean\":\"nan\"},null,true]}";
    messages = dup(STDERR_FILENO);
    parser = getenv("FUZZ_PARSER");
    output = open("output", O_RDWR | O_CREAT | O_APPEND, 0600);
    require(parser && output >= 0, "needs FUZZ_PARSER and a folder that it can write; see run.py");
    write_file("table.csv", table, strlen(table));
    write_file("stored.json", stored, strlen(stored));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static struct outcome outcome;
    if (!size || size > MAX_INPUT_BYTES)
        return 0;
    uint8_t choice = *bytes++;
    size--;
    if (!strcmp(parser, "json")) {
        fuzz_json(choice, bytes, size);
    } else if (!strcmp(parser, "partial")) {
        fuzz_partials(choice, bytes, size);
    } else if (!strcmp(parser, "options")) {
        char *value = strndup((const char *)bytes, size);
        run(option_commands[choice % COUNT_OF(option_commands)], nullptr, value, &outcome);
        free(value);
    } else {
        fuzz_file(choice, bytes, size);
    }
    return 0;
}
