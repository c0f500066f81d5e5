#include "bench/realtime/onlooker.h"

#include "bench/realtime/wiring.h"
#include "native-client/client.h"

#include <stdio.h>

struct Onlooker {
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
    Onlooker *onlooker = data;
    reference_on_observed(onlooker->reference, &onlooker->observer, *event, now);
    bool logs_in = onlooker->reference->logs_in || trial_has_events(onlooker->trial);
    if (logs_in && onlooker->bot.client) bot_on_event(&onlooker->bot, event);
    if (event->type == FRESHET_EVENT_REFUSED && onlooker->browser) {
        onlooker->bot.failed = true;
        failure_set(&onlooker->bot.failure, "%s", event->text);
    }
}

static void connect_native(Onlooker *onlooker) {
    onlooker->bot.client =
        connect_client(relay_address(onlooker->link), !trial_has_events(onlooker->trial));
    onlooker->observer.replica = &onlooker->bot.client->session->replica;
    onlooker->traffic = &onlooker->bot.client->session->traffic;
}

static bool connect_browser(Onlooker *onlooker, Failure *failure) {
    const Reference *reference = onlooker->reference;
    Page *page = &onlooker->page;
    page->options = (PageOptions){.schema = reference_schema(reference),
                                  .login = reference->logs_in ? &onlooker->bot.options : NULL,
                                  .on_event = on_event,
                                  .data = onlooker};
    onlooker->observer.replica = &page->replica;
    onlooker->traffic = &page->traffic;
    onlooker->browser = browser_open(relay_address(onlooker->link), page, failure);
    return onlooker->browser;
}

static bool connect_either(Onlooker *onlooker, Failure *failure) {
    if (onlooker->trial->kind == TRIAL_BROWSER) return connect_browser(onlooker, failure);
    connect_native(onlooker);
    return true;
}

static void destroy(Onlooker *onlooker) {
    browser_close(onlooker->browser);
    page_free(&onlooker->page);
    freshet_client_destroy(onlooker->bot.client);
    relay_close(onlooker->link);
    free(onlooker);
}

Onlooker *onlooker_create(Trial *trial, const Setup *setup, Reference *reference, Address to,
                          Failure *failure) {
    /* A network that is already bad needs only the relay's counters. */
    LinkOptions link = setup->via.port ? (LinkOptions){0}
                                       : seeded_link(setup, trial->link, &reference->timeline, 0);
    Onlooker *onlooker = NEW(Onlooker);
    *onlooker = (Onlooker){trial, reference, .link = open_link(to, &link, failure)};
    snprintf(onlooker->name, sizeof onlooker->name, "observer%zu", reference->observers.count + 1);
    BotOptions login = setup_bot_options(setup, trial->workload, onlooker->name, 0);
    if (trial_has_events(trial)) {
        onlooker->join = load_join_text(&trial->events);
        login.join_json = onlooker->join.json;
        observer_expect(&onlooker->observer, &trial->events);
    }
    onlooker->bot = bot_create(NULL, &login);
    if (!onlooker->link || !connect_either(onlooker, failure)) {
        destroy(onlooker);
        return NULL;
    }
    ARRAY_PUSH(reference->observers, &onlooker->observer);
    return onlooker;
}

void onlooker_watch(Onlooker *onlooker, PollSet *set) {
    relay_watch(onlooker->link, set);
    if (onlooker->browser)
        browser_watch(onlooker->browser, set);
    else
        client_watch(onlooker->bot.client, set);
}

void onlooker_serve(Onlooker *onlooker, const PollSet *set) {
    FreshetClient *client = onlooker->bot.client;
    relay_serve(onlooker->link, set);
    if (onlooker->browser)
        browser_serve(onlooker->browser, set);
    else if (client_is_due(client, set))
        for (const FreshetEvent *event; (event = freshet_client_poll(client));)
            on_event(onlooker, event, client->now);
}

void onlooker_end_warm_up(Onlooker *onlooker) {
    onlooker->observer.warmed_up = read_meter(onlooker->link, onlooker->traffic);
}

void onlooker_end(Onlooker *onlooker) {
    onlooker->last = read_meter(onlooker->link, onlooker->traffic);
}

bool onlooker_is_admitted(const Onlooker *onlooker, Failure *failure) {
    const Bot *bot = &onlooker->bot;
    bool was_cut_off = bot->client && freshet_client_state(bot->client) == FRESHET_CLOSED;
    return !bot->failed || was_cut_off ||
           fail(failure, "the observer of %s was refused: %s", trial_name(onlooker->trial).text,
                bot->failure.text);
}

void onlooker_finish(Onlooker *onlooker) {
    onlooker->trial->senders[SENDER_FRESHET] =
        observer_finish(&onlooker->observer, &onlooker->reference->timeline, &onlooker->last);
    destroy(onlooker);
}
