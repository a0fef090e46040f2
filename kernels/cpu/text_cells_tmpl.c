#include "cpu/text.h"

static unsigned parse(const char *text, struct cells cells, size_t count, char point, double *values,
                      int16_t *residues, uint8_t *kinds)
{
    unsigned merged = 0;
    for (size_t i = 0; i < count; i++) {
        struct number number;
        merged |= kinds[i] = cell_parse(cell_content(cell_at(text, cells, i)), point, powers_of_ten, &number);
        values[i] = number.value;
        residues[i] = number.residue;
    }
    return merged;
}

const struct cell_kernels BUILD(cell_kernels) = {parse};
