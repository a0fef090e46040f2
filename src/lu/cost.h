// How long LU takes on each engine.
#pragma once

#include "lu/backend.h"

// `gpu_flops` is the card's speed at a large matrix product.
struct estimate estimate_lu(struct array *array, struct problem problem, double gpu_flops);

// Assumed until CUDA has started, since asking the driver would cost as much as starting it.
#define FAST_CARD_FLOPS 40e12

// Of the card that has been started.
double card_flops(void);
