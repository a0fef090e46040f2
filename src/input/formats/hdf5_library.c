#include "input/formats/hdf5_library.h"

#include <errno.h>
#include <pthread.h>

#include "input/formats/hdf5_crash.h"

#define FREE_MEMORY "free some, unless it is damaged"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_running;
static bool has_failed;
static struct error first_failure;
// A failed allocation can leave the library broken, so that it fails on sound files from then on.
static bool has_lacked_memory;

static herr_t keep_first_failure(hid_t, void *)
{
    if (!has_failed)
        hdf5_describe_last_failure(&first_failure);
    has_failed = true;
    return 0;
}

// Only a lack of memory makes this fail.
static void start_library(void)
{
    H5dont_atexit();
    is_running = H5open() >= 0;
}

void hdf5_lock(const char *file)
{
    static bool has_tried;
    pthread_mutex_lock(&lock);
    on_crash_blame(file);
    errno = 0;
    if (!has_tried)
        with_spare_stack(start_library);
    has_tried = true;
    if (is_running)
        H5Eset_auto2(H5E_DEFAULT, keep_first_failure, nullptr); // a setting of each thread
    has_failed = false;
}

bool hdf5_is_running(struct error *error)
{
    return is_running || fail(error, "too little memory for libhdf5 to start; free some");
}

void hdf5_unlock(void)
{
    has_lacked_memory |= errno == ENOMEM;
    on_crash_blame(nullptr);
    pthread_mutex_unlock(&lock);
}

static herr_t keep_innermost_cause(unsigned depth, const H5E_error2_t *cause, void *error)
{
    if (depth)
        return 0;
    if (has_lacked_memory)
        error_set(error, 0, "too little memory for libhdf5 earlier, and now it fails (%s); " FREE_MEMORY,
                  cause->desc);
    else if (strstr(cause->desc, "version"))
        error_set(
            error, 0,
            "HDF5 cannot read it (%s); it is damaged, or newer than libhdf5 %d.%d: write it for that version",
            cause->desc, H5_VERS_MAJOR, H5_VERS_MINOR);
    else
        error_set(error, 0, "HDF5 cannot read it (%s); if it is truncated or damaged, copy or write it again",
                  cause->desc);
    return 0;
}

void hdf5_describe_last_failure(struct error *error)
{
    // The library's own account of a failed allocation often lacks the cause.
    bool lacks_memory = errno == ENOMEM;
    has_lacked_memory |= lacks_memory;
    if (has_lacked_memory)
        error_set(error, 0, "too little memory for libhdf5 to read it; " FREE_MEMORY);
    else
        error_set(error, 0, "HDF5 cannot read it; copy or write it again");
    if (!lacks_memory)
        H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost_cause, error);
}

bool hdf5_no_call_failed(struct error *error)
{
    if (has_failed)
        *error = first_failure;
    return !has_failed;
}

void hdf5_release(const hid_t *handle)
{
    if (*handle > 0)
        H5Idec_ref(*handle);
}
