#include "rules.h"

#include <math.h>

Cards deal_playable(const Deal *deal) {
    Cards hand = deal->hands[deal->turn];
    if (deal->played % SEATS == 0) return hand;
    Cards following = hand & ((1U << RANKS) - 1) << deal->trick[0] / RANKS * RANKS;
    return following ? following : hand;
}

/* Any trump counts as higher than any other card. */
static int worth(const Deal *deal, int card) {
    return card % RANKS + (card / RANKS == deal->trump ? RANKS : 0);
}

int deal_lowest_playable(const Deal *deal) {
    Cards playable = deal_playable(deal);
    int lowest = -1;
    for (int card = 0; card < CARDS; card++)
        if (playable >> card & 1 && (lowest < 0 || worth(deal, card) < worth(deal, lowest)))
            lowest = card;
    return lowest;
}

static bool beats(const Deal *deal, int card, int best) {
    return card / RANKS == best / RANKS ? card > best : card / RANKS == deal->trump;
}

void deal_play(Deal *deal, int card) {
    deal->played %= SEATS;
    if (!deal->played) deal->leader = deal->turn;
    deal->hands[deal->turn] &= ~(1U << card);
    deal->trick[deal->played++] = card;
    deal->turn = (deal->turn + 1) % SEATS;
    if (deal->played < SEATS) return;

    int best = 0;
    for (int i = 1; i < SEATS; i++)
        if (beats(deal, deal->trick[i], deal->trick[best])) best = i;
    deal->turn = (deal->leader + best) % SEATS;
    deal->tricks[deal->turn % TEAMS]++;
}

int rating_stake(double winners, double losers) {
    return (int)lround(32 / (1 + pow(10, (winners - losers) / 400)));
}
