#include "base/cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef uint64_t (*limit_reader)(const char *folder, bool unified);

// Field `field` of a one-line file; 0 if it is absent or says "max" or -1.
static uint64_t read_number(const char *folder, const char *name, int field)
{
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char line[64];
    char *rest = fgets(line, sizeof line, file);
    fclose(file);
    long long number = 0;
    for (int i = 0; rest && i <= field; i++)
        number = strtoll(rest, &rest, 10);
    return number > 0 ? (uint64_t)number : 0;
}

static uint64_t read_cpus(const char *folder, bool unified)
{
    uint64_t quota = read_number(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
    uint64_t period = quota ? read_number(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified) : 0;
    return period ? (quota + period - 1) / period : 0;
}

static uint64_t read_memory(const char *folder, bool unified)
{
    return read_number(folder, unified ? "memory.max" : "memory.limit_in_bytes", 0);
}

static bool lists_controller(char *controllers, const char *wanted)
{
    while (controllers)
        if (!strcmp(strsep(&controllers, ","), wanted))
            return true;
    return false;
}

static uint64_t tightest_limit(const char *controller, limit_reader read_limit)
{
    static const char root[] = "/sys/fs/cgroup";
    uint64_t tightest = UINT64_MAX;
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups)
        return tightest;
    char line[PATH_MAX / 2];
    while (fgets(line, sizeof line, groups)) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        bool unified = group && !*controllers;
        if (!group || !(unified || lists_controller(controllers, controller)))
            continue;
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s%s%s%s", root, unified ? "" : "/", unified ? "" : controller,
                 strcmp(group, "/") ? group : "");
        for (; strlen(folder) >= strlen(root); *strrchr(folder, '/') = '\0') {
            uint64_t limit = read_limit(folder, unified);
            if (limit && limit < tightest)
                tightest = limit;
        }
    }
    fclose(groups);
    return tightest;
}

uint64_t cgroup_cpu_limit(void)
{
    return tightest_limit("cpu", read_cpus);
}

uint64_t cgroup_memory_limit(void)
{
    return tightest_limit("memory", read_memory);
}
