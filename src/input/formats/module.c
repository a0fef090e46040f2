#include "input/formats/module.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool module_load(const char *name, const struct reader **reader, struct error *error)
{
    if (!ARRSTAT_HDF5 && !strcmp(name, "hdf5"))
        return fail(error, "this arrstat was built without HDF5; install libhdf5 and build it again");
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return fail(error, "cannot find the %s module: /proc/self/exe: %s; mount /proc", name,
                    strerror(errno));
    const char *folder = dirname(program);

    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/arrstat-%s.so", folder, name);
    if (access(path, F_OK))
        snprintf(path, sizeof path, "%s/%s/arrstat-%s.so", folder, MODULES_FROM_BINDIR, name);
    // The module is linked to bind at once, so only its libraries are lazy.
    // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the kernel gives the path, not a user
    void *module = dlopen(path, RTLD_LAZY);
    *reader = module ? dlsym(module, "module_reader") : nullptr;
    return *reader ||
           fail(error, "cannot load the %s module: %s; if memory is not short, install arrstat again", name,
                dlerror());
}
