#include "bench/transfer/traveller.h"

#include "bench/realtime/wiring.h"
#include "native-client/client.h"

#include <string.h>

#define TRIP_TIMEOUT SECONDS(30)

struct Traveller {
    Party *party;
    char name[32];
    BotOptions login;
    FreshetClient *client;
    ClientLink *client_link;
    Page page;
    Browser *browser;
    Relay *relay;

    size_t zone;
    bool is_present;
    Micros depart_at, departed_at, transferred_at; /* Each is NEVER outside its part of a trip. */
};

static void give_up(Traveller *traveller, const char *why) {
    Party *party = traveller->party;
    if (!party->failed) failure_set(&party->failure, "%s: %s", traveller->name, why);
    party->failed = true;
}

static void arrive(Traveller *traveller, Micros now) {
    Party *party = traveller->party;
    if (traveller->is_present) {
        samples_add(&party->pauses_ms, 0, to_millis(now - traveller->transferred_at));
        samples_add(&party->trips_ms, 0, to_millis(now - traveller->departed_at));
        party->under_way--;
    }
    party->present += !traveller->is_present;
    traveller->is_present = true;
    traveller->departed_at = traveller->transferred_at = NEVER;
    traveller->depart_at =
        now + (Micros)((double)party->rest_max * random_between(&party->random, 0.5, 1));
}

static bool is_own(const Traveller *traveller, uint64_t id) {
    const Replica *replica =
        traveller->client ? &traveller->client->session->replica : &traveller->page.replica;
    const Replicated *entity = replica_find(replica, id);
    return entity && entity->state.owned;
}

/* The game tells of a transfer that failed in its chat, and nobody else speaks. */
static void on_event(void *data, const FreshetEvent *event, Micros now) {
    Traveller *traveller = data;
    switch (event->type) {
    case FRESHET_EVENT_TRANSFER:
        traveller->transferred_at = MIN(traveller->transferred_at, now);
        break;
    case FRESHET_EVENT_ENTER:
        if ((!traveller->is_present || traveller->transferred_at != NEVER) &&
            is_own(traveller, event->entity))
            arrive(traveller, now);
        break;
    case FRESHET_EVENT_MESSAGE:
        give_up(traveller, freshet_member(event->value, "text").as.string);
        break;
    case FRESHET_EVENT_RESET: give_up(traveller, "it did not arrive intact"); break;
    case FRESHET_EVENT_REFUSED:
    case FRESHET_EVENT_RECONNECTING:
    case FRESHET_EVENT_CLOSED:
        give_up(traveller, event->text ? event->text : "the connection ended");
        break;
    default: break;
    }
}

static bool start_native(Traveller *traveller, const LinkOptions *link, Failure *failure) {
    if (traveller->party->link && !(traveller->client_link = client_link_open(link, failure)))
        return false;
    AddressText address = address_text(traveller->party->zones->first_zone);
    traveller->client = client_create_simulated(
        &(FreshetClientOptions){
            .address = address.text, .name = traveller->name, .secret = traveller->name},
        traveller->client_link ? &traveller->client_link->io : NULL, NULL);
    return true;
}

static bool start_browser(Traveller *traveller, const LinkOptions *link, Failure *failure) {
    traveller->login = (BotOptions){.prefix = traveller->name};
    traveller->page.options = (PageOptions){.login = &traveller->login,
                                            .secret = traveller->name,
                                            .on_event = on_event,
                                            .data = traveller};
    traveller->relay = open_link(traveller->party->zones->gateway_address, link, failure);
    if (traveller->relay)
        traveller->browser =
            browser_open(relay_address(traveller->relay), &traveller->page, failure);
    return traveller->browser;
}

Traveller *traveller_start(Party *party) {
    static unsigned started;
    Traveller *traveller = NEW(Traveller);
    *traveller = (Traveller){
        .party = party, .depart_at = NEVER, .departed_at = clock_now(), .transferred_at = NEVER};
    snprintf(traveller->name, sizeof traveller->name, "traveller-%u", ++started);
    LinkOptions link = party->link ? *party->link : (LinkOptions){0};
    link.seed = random_next(&party->random);
    link.start = clock_now();
    link.stream = party->as_browsers;
    Failure failure;
    if (!(party->as_browsers ? start_browser : start_native)(traveller, &link, &failure))
        give_up(traveller, failure.text);
    return traveller;
}

void traveller_stop(Traveller *traveller) {
    freshet_client_destroy(traveller->client);
    client_link_close(traveller->client_link);
    browser_close(traveller->browser);
    relay_close(traveller->relay);
    page_free(&traveller->page);
    free(traveller);
}

void traveller_watch(Traveller *traveller, PollSet *set) {
    if (traveller->party->departing) poll_set_wake_by(set, traveller->depart_at);
    if (traveller->client_link) client_link_watch(traveller->client_link, set);
    if (traveller->client) client_watch(traveller->client, set);
    if (traveller->relay) relay_watch(traveller->relay, set);
    if (traveller->browser) browser_watch(traveller->browser, set);
}

static void depart(Traveller *traveller, Micros now) {
    traveller->zone = (traveller->zone + 1) % ZONE_COUNT;
    traveller->depart_at = NEVER;
    traveller->departed_at = now;
    traveller->party->under_way++;
    const char *zone = ZONE_NAMES[traveller->zone];
    if (!traveller->client) {
        char frame[32];
        snprintf(frame, sizeof frame, "travel|\"%s\"", zone);
        queue_push(&traveller->page.outgoing, text_bytes(frame));
    } else if (freshet_client_send(traveller->client, "travel", freshet_string(zone))) {
        give_up(traveller, freshet_client_error(traveller->client));
    }
}

void traveller_serve(Traveller *traveller, const PollSet *set) {
    if (traveller->relay) relay_serve(traveller->relay, set);
    if (traveller->browser) browser_serve(traveller->browser, set);
    bool has_mail = traveller->client_link && client_link_serve(traveller->client_link, set);
    if (traveller->client && (has_mail || client_is_due(traveller->client, set)))
        for (const FreshetEvent *event; (event = freshet_client_poll(traveller->client));)
            on_event(traveller, event, clock_now());

    Micros now = clock_now();
    if (traveller->party->departing && now >= traveller->depart_at) depart(traveller, now);
    if (traveller->departed_at < now - TRIP_TIMEOUT) give_up(traveller, "no arrival within 30 s");
}
