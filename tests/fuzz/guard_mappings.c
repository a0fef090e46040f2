// AddressSanitizer would miss a read past a mapped file's end that stays within its last page. The linker
// sends the program's mmap and munmap here.
#include <sys/mman.h>
#include <unistd.h>

void __asan_poison_memory_region(const volatile void *start, size_t size);
void __asan_unpoison_memory_region(const volatile void *start, size_t size);
void *__real_mmap64(void *start, size_t size, int protection, int flags, int descriptor, off_t offset);
int __real_munmap(void *start, size_t size);

static size_t rest_of_page(size_t size)
{
    return -size % (size_t)getpagesize();
}

void *__wrap_mmap64(void *start, size_t size, int protection, int flags, int descriptor, off_t offset)
{
    char *mapping = __real_mmap64(start, size, protection, flags, descriptor, offset);
    if (mapping != MAP_FAILED && descriptor >= 0)
        __asan_poison_memory_region(mapping + size, rest_of_page(size));
    return mapping;
}

int __wrap_munmap(void *start, size_t size)
{
    __asan_unpoison_memory_region((char *)start + size, rest_of_page(size));
    return __real_munmap(start, size);
}
