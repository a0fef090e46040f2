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
    herr_t status = H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, list_link, level);
    return !walk->has_failed && (status >= 0 || hdf5_fail(walk->error));
}

// A link that cannot be followed is listed too, so that opening it says why.
static bool list_object(hid_t object, bool is_soft, const char *path, const struct level *level)
{
    struct walk *walk = level->walk;
    if (!walk->paths_left--)
        return fail(walk->error,
                    "links between its groups make too many paths; copy the datasets out with h5copy");
    H5I_type_t kind = object < 0 ? H5I_BADID : H5Iget_type(object);
    if (kind == H5I_BADID || (kind == H5I_DATASET && !netcdf_is_bare_dimension(object)))
        return input_add_member(walk->input, span_of(path), NULL, walk->error);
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
    SCOPED hid_t object = H5Oopen(group, name, walk->access);
    char *path = allocate(strlen(level->path) + strlen(name) + 2, 1, walk->error);
    if (path)
        sprintf(path, "%s/%s", level->path, name);
    walk->has_failed = !path || !list_object(object, link->type != H5L_TYPE_HARD, path, level);
    free(path);
    return walk->has_failed;
}

static herr_t pass_object(hid_t root, const char *path, const H5O_info_t *object, void *context)
{
    (void)root, (void)path, (void)object, (void)context;
    return 0;
}

// The library keeps a header that it failed to load whole, and then shows the object without some of its
// attributes. So the first try at each must count.
static bool load_headers(hid_t file, struct error *error)
{
    return H5Ovisit2(file, H5_INDEX_NAME, H5_ITER_NATIVE, pass_object, NULL, H5O_INFO_BASIC) >= 0 ||
           hdf5_fail(error);
}

bool hdf5_list_datasets(hid_t file, hid_t access, struct input *input, struct error *error)
{
    struct walk walk = {input, access, source_remaining(input->source) + SPARE_PATHS, error, false};
    return load_headers(file, error) && list_group(file, &(struct level){.walk = &walk, .path = ""});
}
