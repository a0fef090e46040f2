// Picks among the builds of a template. A template is a *_tmpl.c file that Meson compiles for each
// instruction set, and if it is typed, for each element type. Each build defines one table of functions:
//
//     header:    struct sum_kernels {…};  DECLARE_TYPED_KERNELS(sum_kernels)
//     template:  const struct sum_kernels TYPED_BUILD(sum_kernels) = {…};
//     caller:    sum_kernels(dtype)->along(…)
#pragma once

#include "common/dtype.h"

enum isa { ISA_BASELINE, ISA_AVX2, ISA_AVX512 };

// The best that the processor has, capped by ARRSTAT_ISA (baseline, avx2 or avx512) or by isa_cap().
enum isa isa_current(void);
const char *isa_name(enum isa isa);

// False, and no change, if the processor lacks it.
bool isa_cap(enum isa isa);

#ifdef __x86_64__
#define FOR_EACH_ISA(X, name) X(name, baseline) X(name, avx2) X(name, avx512)
#else
#define FOR_EACH_ISA(X, name) X(name, baseline)
#endif

// In a template's build.
#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

#define JOIN_EXPANDED(a, b) a##_##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define BUILD(name) JOIN(name, ISA)
#define TYPED_BUILD(name) JOIN(BUILD(name), TYPE)

#define DECLARE_BUILD(name, isa) extern const struct name name##_##isa;
#define LIST_BUILD(name, isa) &name##_##isa,
#define DECLARE_KERNELS(name)                                                                                \
    FOR_EACH_ISA(DECLARE_BUILD, name)                                                                        \
    static inline const struct name *name(void)                                                              \
    {                                                                                                        \
        static const struct name *const builds[] = {FOR_EACH_ISA(LIST_BUILD, name)};                         \
        return builds[isa_current()];                                                                        \
    }

#define DECLARE_TYPED_BUILD(type, name, isa) DECLARE_BUILD(name, isa##_##type)
#define LIST_TYPED_BUILD(type, name, isa) LIST_BUILD(name, isa##_##type)
#define DECLARE_TYPED_BUILDS(name, isa) FOR_EACH_DTYPE(DECLARE_TYPED_BUILD, name, isa)
#define LIST_TYPED_BUILDS(name, isa) {FOR_EACH_DTYPE(LIST_TYPED_BUILD, name, isa)},
#define DECLARE_TYPED_KERNELS(name)                                                                          \
    FOR_EACH_ISA(DECLARE_TYPED_BUILDS, name)                                                                 \
    static inline const struct name *name(enum dtype dtype)                                                  \
    {                                                                                                        \
        static const struct name *const builds[][DTYPE_COUNT] = {FOR_EACH_ISA(LIST_TYPED_BUILDS, name)};     \
        return builds[isa_current()][dtype];                                                                 \
    }
