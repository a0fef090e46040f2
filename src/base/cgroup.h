// Limits that a container or a batch scheduler sets through the process's control group.
#pragma once

#include <stdint.h>

// The tightest limit from the process's group up to the root; UINT64_MAX if there is none.
uint64_t cgroup_cpu_limit(void);
uint64_t cgroup_memory_limit(void);
