/* Decides which packets are lost: each on its own, or in bursts. */
#pragma once

#include "support/random.h"

typedef struct Loss {
    Random random;
    bool lost_last;
} Loss;

bool loss_strikes(Loss *loss, double loss_percent, double burst_packets);
