#include "bench/realtime/observer.h"

#include "bench/realtime/wiring.h"
#include "native-client/client.h"

#include <stdio.h>

struct RealObserver {
    Trial *trial;
    const Reference *reference;
    Observer observer;
    Relay *link;
    char name[32];
    Bot bot; /* Logs it in, for events or where the game has no open view. */
    JoinText join;
    Browser *browser; /* Or else the bot has a client. */
    Page page;
    const Traffic *traffic;
    MeterReading last;
};

static void on_event(void *data, const FreshetEvent *event, Micros now) {
    RealObserver *real = data;
    reference_on_observed(real->reference, &real->observer, *event, now);
    bool logs_in = real->reference->logs_in || trial_has_events(real->trial);
    if (logs_in && real->bot.client) bot_on_event(&real->bot, event);
    if (event->type == FRESHET_EVENT_REFUSED && real->browser) {
        real->bot.failed = true;
        failure_set(&real->bot.failure, "%s", event->text);
    }
}

static void connect_native(RealObserver *real) {
    real->bot.client = connect_client(relay_address(real->link), !trial_has_events(real->trial));
    real->observer.replica = &real->bot.client->session->replica;
    real->traffic = &real->bot.client->session->traffic;
}

static bool connect_browser(RealObserver *real, Failure *failure) {
    const Reference *reference = real->reference;
    Page *page = &real->page;
    page->options = (PageOptions){.schema = reference_schema(reference),
                                  .login = reference->logs_in ? &real->bot.options : NULL,
                                  .on_event = on_event,
                                  .data = real};
    real->observer.replica = &page->replica;
    real->traffic = &page->traffic;
    real->browser = browser_open(relay_address(real->link), page, failure);
    return real->browser;
}

static bool connect_either(RealObserver *real, Failure *failure) {
    if (real->trial->kind == TRIAL_BROWSER) return connect_browser(real, failure);
    connect_native(real);
    return true;
}

static void destroy(RealObserver *real) {
    browser_close(real->browser);
    page_free(&real->page);
    freshet_client_destroy(real->bot.client);
    relay_close(real->link);
    free(real);
}

RealObserver *real_observer_create(Trial *trial, const Setup *setup, Reference *reference,
                                   Address to, Failure *failure) {
    /* A network that is already bad needs only the relay's counters. */
    LinkOptions link = setup->via.port ? (LinkOptions){0}
                                       : seeded_link(setup, trial->link, &reference->timeline, 0);
    RealObserver *real = NEW(RealObserver);
    *real = (RealObserver){trial, reference, .link = open_link(to, &link, failure)};
    snprintf(real->name, sizeof real->name, "observer%zu", reference->observers.count + 1);
    BotOptions login = setup_bot_options(setup, trial->workload, real->name, 0);
    if (trial_has_events(trial)) {
        real->join = load_join_text(&trial->events);
        login.join_json = real->join.json;
        observer_expect(&real->observer, &trial->events);
    }
    real->bot = bot_create(NULL, &login);
    if (!real->link || !connect_either(real, failure)) {
        destroy(real);
        return NULL;
    }
    ARRAY_PUSH(reference->observers, &real->observer);
    return real;
}

void real_observer_watch(RealObserver *real, PollSet *set) {
    relay_watch(real->link, set);
    if (real->browser)
        browser_watch(real->browser, set);
    else
        client_watch(real->bot.client, set);
}

void real_observer_serve(RealObserver *real, const PollSet *set) {
    FreshetClient *client = real->bot.client;
    relay_serve(real->link, set);
    if (real->browser)
        browser_serve(real->browser, set);
    else if (client_is_due(client, set))
        for (const FreshetEvent *event; (event = freshet_client_poll(client));)
            on_event(real, event, client->now);
}

void real_observer_end_warm_up(RealObserver *real) {
    real->observer.warmed_up = read_meter(real->link, real->traffic);
}

void real_observer_end(RealObserver *real) {
    real->last = read_meter(real->link, real->traffic);
}

bool real_observer_is_admitted(const RealObserver *real, Failure *failure) {
    const Bot *bot = &real->bot;
    bool was_cut_off = bot->client && freshet_client_state(bot->client) == FRESHET_CLOSED;
    return !bot->failed || was_cut_off ||
           fail(failure, "the observer of %s was refused: %s", trial_name(real->trial).text,
                bot->failure.text);
}

void real_observer_finish(RealObserver *real) {
    real->trial->senders[SENDER_FRESHET] =
        observer_finish(&real->observer, &real->reference->timeline, &real->last);
    destroy(real);
}
