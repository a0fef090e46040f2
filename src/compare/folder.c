#include "compare/folder.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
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

// Not fts(3), which crashes in glibc 2.36 when an allocation fails, nor nftw(3), which skips a directory that
// two links lead to.
struct walk {
    struct folder *folder;
    char path[PATH_MAX];
    size_t root_size;
};

struct ancestor {
    struct stat status;
    const struct ancestor *parent;
};

static bool is_loop(const struct ancestor *entry)
{
    for (const struct ancestor *above = entry->parent; above; above = above->parent)
        if (above->status.st_dev == entry->status.st_dev && above->status.st_ino == entry->status.st_ino)
            return true;
    return false;
}

static bool add_path(struct walk *walk, struct error *error)
{
    struct folder *folder = walk->folder;
    const char *relative = walk->path + walk->root_size + 1;
    TRY(buffer_reserve(&folder->paths, folder->count + 1, sizeof(char *), error));
    TRY(((char **)folder->paths.data)[folder->count] = copy_text(relative, strlen(relative), error));
    folder->count++;
    return true;
}

static bool add_entries(struct walk *walk, const struct ancestor *parent, struct error *error)
{
    struct ancestor self = {.parent = parent};
    bool can_enter = !stat(walk->path, &self.status) && S_ISDIR(self.status.st_mode) && !is_loop(&self);
    DIR *directory = can_enter ? opendir(walk->path) : nullptr;
    if (!directory)
        return parent && !(can_enter && errno == ENOMEM) ? add_path(walk, error) : cannot_list(errno, error);
    size_t size = strlen(walk->path), room = sizeof walk->path - size;
    bool added = true;
    for (const struct dirent *entry; added && (errno = 0, entry = readdir(directory));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            added = (size_t)snprintf(walk->path + size, room, "/%s", entry->d_name) < room
                        ? add_entries(walk, &self, error)
                        : cannot_list(ENAMETOOLONG, error);
    added = added && (!errno || cannot_list(errno, error));
    closedir(directory);
    return added;
}

static int order_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool folder_list(const char *path, struct folder *folder, struct error *error)
{
    *folder = (struct folder){};
    struct walk walk = {.folder = folder, .root_size = strlen(path)};
    snprintf(walk.path, sizeof walk.path, "%s", path);
    bool listed = add_entries(&walk, nullptr, error);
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
