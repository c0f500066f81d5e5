#include "testkit/link/loss.h"

#include "support/numbers.h"

/* Gilbert-Elliott, with a bad state that loses everything and a good one that loses nothing. */
static double chance_in_bursts(double share, double burst_packets, bool in_burst) {
    /* Heavy loss needs longer bursts than were asked for, since a gap is one packet at least. */
    double ends = MIN(1 / burst_packets, (1 - share) / share);
    return in_burst ? 1 - ends : ends * share / (1 - share);
}

bool loss_strikes(Loss *loss, double loss_percent, double burst_packets) {
    double chance = loss_percent / 100;
    /* A blackout is not a burst, and must not go on as one. */
    if (chance >= 1) return true;
    if (chance > 0 && burst_packets >= 1)
        chance = chance_in_bursts(chance, burst_packets, loss->lost_last);
    loss->lost_last = random_chance(&loss->random, chance);
    return loss->lost_last;
}
