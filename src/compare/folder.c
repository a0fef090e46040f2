#include "compare/folder.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool is_folder(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 && !stat(path, &status) && S_ISDIR(status.st_mode);
}

static bool cannot_list(int number, struct error *error)
{
    return fail(error, "cannot be listed: %s; check its permissions", strerror(number));
}

static bool add_entries(FTS *walk, size_t root_size, struct folder *folder, struct error *error)
{
    for (FTSENT *entry; errno = 0, entry = fts_read(walk);) {
        if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP)
            continue;
        if (entry->fts_level == FTS_ROOTLEVEL)
            return cannot_list(entry->fts_errno, error);
        const char *relative = entry->fts_path + root_size;
        relative += strspn(relative, "/");
        TRY(buffer_reserve(&folder->paths, folder->count + 1, sizeof(char *), error));
        TRY(((char **)folder->paths.data)[folder->count] = copy_text(relative, strlen(relative), error));
        folder->count++;
    }
    return !errno || cannot_list(errno, error);
}

static int order_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool folder_list(const char *path, struct folder *folder, struct error *error)
{
    *folder = (struct folder){0};
    size_t root_size = strlen(path);
    while (root_size && path[root_size - 1] == '/')
        root_size--;
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    bool listed = walk ? add_entries(walk, root_size, folder, error) : cannot_list(errno, error);
    if (walk)
        fts_close(walk);
    if (folder->count)
        qsort(folder->paths.data, folder->count, sizeof(char *), order_paths);
    return listed || fail_in(error, path);
}

void folder_free(struct folder *folder)
{
    for (size_t i = 0; i < folder->count; i++)
        free(((char **)folder->paths.data)[i]);
    buffer_free(&folder->paths);
}
