/* Which browsers may stay: so many in all, and so many from one address.
 *
 * A browser that comes back finds its place held by its own dead connection, and only its login
 * shows that. So one that is over a limit, and might be resuming, stays on probation for a moment.
 */
#pragma once

#include "gateway/browser/browser.h"
#include "gateway/rules/quotas.h"
#include "support/memory.h"

/* Zero holds nothing. */
typedef struct Place {
    Browser *browser;
    Claim claim;
    size_t index;
    Micros probation_until;
} Place;

/* The owner sets the first two. */
typedef struct Places {
    Quotas *quotas;
    size_t count_max;
    ARRAY(Place *) taken;
    size_t probationers; /* Among them. */
} Places;

/* Gives a new browser a place or probation, or refuses it. The place must not move. */
void places_take(Places *places, Place *place, Browser *browser, Micros now);

/* Call it after anything has happened to the browser. Ends its probation one way or the other when
 * that is due, and frees the place of one that has ended. */
void places_review(Places *places, Place *place, Micros now);

void places_free(Places *places);
