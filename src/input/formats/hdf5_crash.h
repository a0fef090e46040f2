// libhdf5 may crash on a damaged file.
#pragma once

// Until it is called with NULL, a crash on this thread gives one line about `file`, and status 2.
void on_crash_blame(const char *file);
