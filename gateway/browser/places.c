#include "gateway/browser/places.h"

#include "gateway/browser/dialect.h"

#define PROBATION SECONDS(5)      /* For a login, from when the schema has been sent. */
#define PROBATION_MAX SECONDS(30) /* With the wait for the server and for the schema. */

enum {
    PROBATIONERS_MAX = 1024
};

static void release(Places *places, Place *place) {
    places->probationers -= place->browser->probation != REFUSAL_NONE;
    place->browser->probation = REFUSAL_NONE;
    places->taken.items[places->taken.count - 1]->index = place->index;
    ARRAY_SWAP_REMOVE(places->taken, place->index);
    claim_release(&place->claim);
    place->browser = NULL;
}

static bool is_full(const Places *places) {
    return places->taken.count - places->probationers >= places->count_max;
}

/* Spectators must not use up the places that players need. The oldest goes, since the newest may be
 * about to log in. */
static bool make_room(Places *places) {
    Place *oldest = NULL;
    for (size_t i = 0; i < places->taken.count; i++) {
        const Browser *browser = places->taken.items[i]->browser;
        if (!browser->has_played && !browser->probation &&
            (!oldest || browser->opened_at < oldest->browser->opened_at))
            oldest = places->taken.items[i];
    }
    if (!oldest) return false;
    browser_refuse(oldest->browser, REFUSAL_FULL);
    release(places, oldest);
    return true;
}

void places_take(Places *places, Place *place, Browser *browser, Micros now) {
    Claim claim = {0};
    bool may_wait = browser->dialect->can_resume && places->probationers < PROBATIONERS_MAX;
    Refusal refusal = quotas_claim_browser(places->quotas, browser->ip, &claim, now);
    if (refusal)
        may_wait = may_wait && refusal == REFUSAL_BROWSERS &&
                   quotas_claim_probation(places->quotas, browser->ip, &claim, now);
    else if (is_full(places) && !make_room(places))
        refusal = REFUSAL_FULL;
    if (refusal && !may_wait) {
        claim_release(&claim);
        browser_refuse(browser, refusal);
        return;
    }
    browser->probation = refusal;
    places->probationers += refusal != REFUSAL_NONE;
    *place = (Place){.browser = browser,
                     .claim = claim,
                     .index = places->taken.count,
                     .probation_until = now + PROBATION};
    ARRAY_PUSH(places->taken, place);
}

/* The server's word that it has resumed is enough, since that player was counted before. */
static void review_probation(Places *places, Place *place, Micros now) {
    Browser *browser = place->browser;
    if (!browser->connected || browser->schema)
        place->probation_until = MIN(now + PROBATION, browser->opened_at + PROBATION_MAX);
    if ((browser->has_resumed || !is_full(places)) &&
        quotas_end_probation(places->quotas, browser->ip, &place->claim, browser->has_resumed)) {
        browser->probation = REFUSAL_NONE;
        places->probationers--;
    } else if (now >= place->probation_until) {
        browser_refuse(browser, browser->probation);
    }
}

void places_review(Places *places, Place *place, Micros now) {
    const Browser *browser = place->browser;
    if (!browser) return;
    if (browser->probation && !browser->ended) review_probation(places, place, now);
    if (browser->ended) release(places, place);
}

void places_free(Places *places) {
    free(places->taken.items);
}
