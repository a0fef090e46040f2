#include "output/console.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/log.h"
#include "output/align.h"

#define HOLD_SECONDS 0.3

static bool is_terminal;
static atomic_int write_errno;
static char heading[MAX_HEADING];
static size_t heading_size;

// Rows on their way to a terminal.
static struct aligner aligner;
static double released_at;

void console_open(void)
{
    // Large enough that a result is one write, which processes that share a pipe or a file do not split.
    static char buffer[64 * KIB];
    is_terminal = isatty(STDOUT_FILENO);
    setvbuf(stdout, buffer, is_terminal ? _IOLBF : _IOFBF, sizeof buffer);
    released_at = seconds_now();
}

static void note_failure(void)
{
    if (ferror(stdout) && !write_errno)
        write_errno = errno ? errno : EIO;
}

static void release_rows(void)
{
    log_progress_end();
    aligner_release(&aligner, stdout);
    released_at = seconds_now();
}

static void flush(void)
{
    fflush(stdout);
    note_failure();
}

static void write_rows(struct span text)
{
    if (!is_terminal) {
        fwrite(text.data, 1, text.size, stdout);
        return;
    }
    for (size_t taken; (taken = aligner_hold(&aligner, text)) < text.size; release_rows())
        text = (struct span){text.data + taken, text.size - taken};
}

static void end_table(void)
{
    if (!is_terminal)
        return;
    release_rows();
    aligner_restart(&aligner);
}

static void write_heading(struct span text)
{
    if (text.size == heading_size && !memcmp(text.data, heading, text.size))
        return;
    end_table();
    if (heading_size && is_terminal)
        putchar('\n');
    memcpy(heading, text.data, heading_size = text.size);
    write_rows(text);
}

void console_write(enum passage passage, struct span text)
{
    switch (passage) {
    case PASSAGE_TEXT:
        end_table();
        fwrite(text.data, 1, text.size, stdout);
        break;
    case PASSAGE_HEADING:
        write_heading(text);
        break;
    case PASSAGE_ROWS:
        write_rows(text);
        break;
    case PASSAGE_MESSAGE:
        flush();
        log_write(text);
        break;
    }
    note_failure();
}

void console_settle(void)
{
    // Rows that took long to come are shown at once, since the next may take as long.
    if (is_terminal && seconds_now() - released_at > HOLD_SECONDS)
        release_rows();
    flush();
}

bool console_check(struct error *error)
{
    errno = write_errno;
    return !errno || fail_to_write(error) || fail_in(error, STANDARD_OUTPUT);
}

bool console_flush(struct error *error)
{
    end_table();
    flush();
    return console_check(error);
}

bool output_has_colour(void)
{
    const char *refusal = getenv("NO_COLOR");
    return is_terminal && !(refusal && *refusal);
}

unsigned terminal_columns(void)
{
    struct winsize size;
    return !ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_col ? size.ws_col : 80;
}
