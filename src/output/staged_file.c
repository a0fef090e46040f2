#include "output/staged_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "output/console.h"

#define MAX_LINKS 40

static bool join_path(char out[PATH_MAX], const char *folder, const char *name)
{
    errno = ENAMETOOLONG;
    return snprintf(out, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

static bool is_device_or_pipe(const char *path)
{
    struct stat status;
    return !stat(path, &status) && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

// Unlike realpath(), this also follows a link to a file that does not exist yet.
static bool resolve(const char *path, int links_left, char target[PATH_MAX], char folder[PATH_MAX])
{
    char scratch[PATH_MAX];
    snprintf(scratch, sizeof scratch, "%s", path);
    const char *slash = strrchr(path, '/');
    TRY(realpath(dirname(scratch), folder) && join_path(target, folder, slash ? slash + 1 : path));
    ssize_t size = readlink(target, scratch, sizeof scratch - 1);
    if (size < 0)
        return true;
    scratch[size] = '\0';
    char next[PATH_MAX];
    TRY(join_path(next, *scratch == '/' ? "" : folder, scratch));
    errno = ELOOP;
    return links_left && resolve(next, links_left - 1, target, folder);
}

static bool find_target(const char *path, char target[PATH_MAX], char folder[PATH_MAX])
{
    struct stat status;
    TRY(resolve(path, MAX_LINKS, target, folder) && !access(folder, W_OK | X_OK));
    if (stat(target, &status))
        return errno == ENOENT;
    errno = EISDIR;
    return !S_ISDIR(status.st_mode) && !access(target, W_OK);
}

bool staged_file_target(const char *path, char target[PATH_MAX], struct error *error)
{
    char folder[PATH_MAX];
    snprintf(target, PATH_MAX, "%s", path);
    return !strcmp(path, "-") || is_device_or_pipe(path) || find_target(path, target, folder) ||
           fail_to_write(error) || fail_in(error, path);
}

static bool write_and_close(FILE *out, contents_writer write_contents, const void *context,
                            struct error *error)
{
    if (!out)
        return fail_to_write(error);
    bool written =
        write_contents(out, context, error) && ((!fflush(out) && !ferror(out)) || fail_to_write(error));
    return (!fclose(out) || (written && fail_to_write(error))) && written;
}

// With the permissions of the file that it will replace, if there is one.
static FILE *create_like(const char *temporary, const char *target)
{
    struct stat replaced;
    FILE *out = fopen(temporary, "wxe");
    if (out && !stat(target, &replaced))
        fchmod(fileno(out), replaced.st_mode & ACCESSPERMS);
    return out;
}

static bool write_and_rename(const char *path, contents_writer write_contents, const void *context,
                             struct error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char temporary[PATH_MAX];
    char target[PATH_MAX], folder[PATH_MAX], name[32];
    uint64_t unique;
    if (!find_target(path, target, folder) || getrandom(&unique, sizeof unique, 0) < 0)
        return fail_to_write(error);
    // Not mkstemp(): the name must be known before the file exists, for an interrupt to find it.
    snprintf(name, sizeof name, ".arrstat-%016" PRIx64, unique);

    pthread_mutex_lock(&lock);
    bool written = join_path(temporary, folder, name) || fail_to_write(error);
    if (written) {
        on_interrupt_remove(temporary);
        written = write_and_close(create_like(temporary, target), write_contents, context, error) &&
                  (!rename(temporary, target) || fail_to_write(error));
        if (!written)
            unlink(temporary);
        on_interrupt_remove(nullptr);
    }
    pthread_mutex_unlock(&lock);
    return written;
}

bool staged_file_write(const char *path, contents_writer write_contents, const void *context,
                       struct error *error)
{
    if (!strcmp(path, "-")) {
        bool written = console_flush(error) && write_contents(stdout, context, error);
        return console_flush(error) && written;
    }
    if (is_device_or_pipe(path))
        return write_and_close(fopen(path, "we"), write_contents, context, error) || fail_in(error, path);
    return write_and_rename(path, write_contents, context, error) || fail_in(error, path);
}
