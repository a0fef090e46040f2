// Finds the datasets of a file. The library's own walk enters a group only once, and so would leave out the
// names under a second link to it.
#include <stdio.h>
#include <stdlib.h>

#include "base/scan.h"
#include "input/formats/hdf5_library.h"

#define MAX_DEPTH 256
// Links between groups multiply the paths. Without them, a file has fewer paths than bytes.
#define SPARE_PATHS 100000

struct walk {
    struct input *input;
    hid_t access;
    uint64_t paths_left;
    struct error *error;
    bool has_failed;
    // The library keeps a header that it failed to load whole, and then shows the object without some of its
    // attributes. So a first walk, along hard links, makes the first try at each count.
    bool has_loaded_headers;
};

struct level {
    struct walk *walk;
    const struct level *parent;
    const char *path;
    haddr_t address;
    int depth;
    bool is_behind_soft_link;
};

static herr_t list_link(hid_t group, const char *name, const H5L_info_t *link, void *context);

static bool list_group(hid_t group, struct level *level)
{
    struct walk *walk = level->walk;
    H5O_info_t info;
    TRY(H5Oget_info2(group, &info, H5O_INFO_BASIC) >= 0 || hdf5_fail(walk->error));
    level->address = info.addr;
    for (const struct level *above = level->parent; above; above = above->parent)
        if (above->address == level->address)
            return true;
    if (level->depth > MAX_DEPTH)
        return fail(walk->error, "its groups nest over %d deep; copy the datasets out with h5copy",
                    MAX_DEPTH);
    herr_t status = H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, list_link, level);
    return !walk->has_failed && (status >= 0 || hdf5_fail(walk->error));
}

static bool follow_link(hid_t group, const char *name, bool is_soft, const char *path,
                        const struct level *level)
{
    struct walk *walk = level->walk;
    if (!walk->paths_left--)
        return fail(walk->error,
                    "links between its groups make too many paths; copy the datasets out with h5copy");
    if (!walk->has_loaded_headers) {
        H5O_info_t info;
        TRY(is_soft || H5Oget_info_by_name2(group, name, &info, H5O_INFO_BASIC, walk->access) >= 0 ||
            hdf5_fail(walk->error));
        if (is_soft || info.type != H5O_TYPE_GROUP)
            return true;
    }
    // A link that cannot be followed is listed too, so that opening it says why.
    SCOPED hid_t object = H5Oopen(group, name, walk->access);
    TRY(object >= 0 || walk->has_loaded_headers || hdf5_fail(walk->error));
    H5I_type_t kind = object < 0 ? H5I_BADID : H5Iget_type(object);
    if (kind == H5I_BADID || (kind == H5I_DATASET && !netcdf_is_bare_dimension(object)))
        return input_add_member(walk->input, span_of(path), nullptr, walk->error);
    // Each soft link is followed where it stands, so chains of them add nothing.
    if (kind != H5I_GROUP || (is_soft && level->is_behind_soft_link))
        return true;
    return list_group(object, &(struct level){walk, level, path, .depth = level->depth + 1,
                                              .is_behind_soft_link = level->is_behind_soft_link || is_soft});
}

static herr_t list_link(hid_t group, const char *name, const H5L_info_t *link, void *context)
{
    const struct level *level = context;
    struct walk *walk = level->walk;
    char *path = allocate(strlen(level->path) + strlen(name) + 2, 1, walk->error);
    if (path)
        sprintf(path, "%s/%s", level->path, name);
    walk->has_failed = !path || !follow_link(group, name, link->type != H5L_TYPE_HARD, path, level);
    free(path);
    return walk->has_failed;
}

bool hdf5_list_datasets(hid_t file, hid_t access, struct input *input, struct error *error)
{
    struct walk walk = {input, access, 2 * (source_remaining(input->source) + SPARE_PATHS), .error = error};
    struct level root = {.walk = &walk, .path = ""};
    TRY(list_group(file, &root));
    walk.has_loaded_headers = true;
    return list_group(file, &root);
}
