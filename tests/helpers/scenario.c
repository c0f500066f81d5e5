#include "bench/sim/network.h"
