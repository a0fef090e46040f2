#include "cpu/isa.h"

#include <stdatomic.h>
#include <stdlib.h>

static _Atomic int chosen_isa = -1;

static enum isa best_isa(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2") || !__builtin_cpu_supports("pclmul"))
        return ISA_BASELINE;
    bool has_avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl");
    return has_avx512 ? ISA_AVX512 : ISA_AVX2;
#else
    return ISA_BASELINE;
#endif
}

const char *isa_name(enum isa isa)
{
    static const char *const names[] = {"baseline", "avx2", "avx512"};
    return names[isa];
}

enum isa isa_current(void)
{
    if (chosen_isa < 0) {
        const char *cap = getenv("ARRSTAT_ISA");
        enum isa isa = ISA_BASELINE;
        while (isa < best_isa() && !(cap && !strcmp(cap, isa_name(isa))))
            isa++;
        chosen_isa = (int)isa;
    }
    return (enum isa)chosen_isa;
}

bool isa_cap(enum isa isa)
{
    if (isa > best_isa())
        return false;
    chosen_isa = (int)isa;
    return true;
}
