#include "cli/help.h"

#include <ctype.h>

#include "cli/built.h"
#include "cli/option_table.h"
#include "cpu/isa.h"
#include "output/fields.h"

#define LINE_WIDTH 80
#define HELP_COLUMN 29

static const struct {
    const char *title;
    unsigned groups;
} sections[] = {
    {"Options", GROUP_SCOPE | GROUP_PLOT | GROUP_MEAN3 | GROUP_COMPARE | GROUP_LU},
    {"Many files, many machines", GROUP_JOIN | GROUP_SHARD},
    {"Input", GROUP_INPUT},
    {"Raw input", GROUP_RAW},
    {"Text tables, where the layout is not found", GROUP_TEXT},
    {"For every command", GROUP_COMMON},
};

// Carries on from `column`, and starts further lines at `indent`. Returns the column reached.
static int print_words(const char *text, int column, int indent)
{
    for (struct span rest = span_of(text); rest.size;) {
        struct span word = take_until(&rest, ' ');
        if (column + 1 + (int)word.size >= LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", column < indent ? indent - column : 1, "", (int)word.size, word.data);
    }
    return column;
}

static void print_option(const struct option_row *row)
{
    int column = row->letter ? printf("  -%c, ", row->letter) : printf("      ");
    column += printf("--%s %s", row->name, row->argument ? row->argument : "");
    print_words(row->help, column, HELP_COLUMN);
    putchar('\n');
}

static void print_options(unsigned groups)
{
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (sections[i].groups & groups)
            printf("\n%s:\n", sections[i].title);
        for (const struct option_row *row = option_table; row->name; row++)
            if (row->group & sections[i].groups & groups)
                print_option(row);
    }
}

static void print_example(struct span *examples)
{
    struct span line = take_until(examples, '\n');
    printf("  %.*s\n", (int)line.size, line.data);
}

static void print_closing(void)
{
    puts("\nWith no FILE, or with -, standard input is read. FILE:NAME picks named arrays.\n"
         "Exit status: 0 done; 1 a difference, or a matrix that is not ok; 2 trouble.\n"
         "The manual: man arrstat");
}

void print_overview(const struct command *commands)
{
    puts("Usage: arrstat COMMAND [OPTION]... [FILE]...\n"
         "Exact answers about arrays in files: the same bytes from the CPU and the GPU.\n\nCommands:");
    for (const struct command *command = commands; command->name; command++)
        printf("  %-9s%s\n", command->name, command->summary);
    puts("\nExamples (arrstat COMMAND --help has more, and the command's own options):");
    for (const struct command *command = commands; command->name; command++) {
        struct span examples = span_of(command->examples);
        print_example(&examples);
    }
    print_options(GROUP_COMMON);
    print_closing();
}

void print_command_help(const struct command *command)
{
    printf("Usage: arrstat %s [OPTION]... %s\n%c%s.\n\nExamples:\n", command->name, command->operands,
           toupper(*command->summary), command->summary + 1);
    for (struct span examples = span_of(command->examples); examples.size;)
        print_example(&examples);
    print_options(command->groups);
    puts("\nFields:");
    print_words(command->fields ? command->fields : "and those of the command that made the partials",
                print_words(COMMON_FIELDS, 0, 2), 2);
    putchar('\n');
    print_closing();
}

void print_version(void)
{
    printf("arrstat " ARRSTAT_VERSION "\nGPU: " ARRSTAT_GPU "\nCPU: %s\nHDF5: %s\n", isa_name(isa_current()),
           ARRSTAT_HDF5 ? "yes" : "no");
}
