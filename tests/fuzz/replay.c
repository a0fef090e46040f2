// Runs the fuzz target once on each file that is named, with any compiler.
#include <stdio.h>

#include "target.h"

int main(int count, char **arguments)
{
    static uint8_t bytes[1 << 16];
    LLVMFuzzerInitialize(&count, &arguments);
    for (int i = 1; i < count; i++) {
        fprintf(stderr, "replaying %s\n", arguments[i]);
        FILE *file = fopen(arguments[i], "rb");
        if (!file) {
            perror(arguments[i]);
            return 1;
        }
        size_t size = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        LLVMFuzzerTestOneInput(bytes, size);
    }
    return 0;
}
