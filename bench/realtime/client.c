#include "bench/realtime/client.h"

#include "bench/process/programs.h"
#include "native-client/client.h"

/* Returns the address that leads there. */
static Address open_link(RealClient *client, Address to) {
    Failure failure;
    relay_close(client->former_relay);
    client->former_relay = client->relay;
    client->relay = relay_open(
        &(RelayOptions){.listen.ip = IP_LOOPBACK, .to = to, .link = client->link}, &failure);
    if (!client->relay) give_up("%s", failure.text);
    client->link.seed++;
    return relay_address(client->relay);
}

/* A relay leads to one server, so the next gets a relay too, and the client dials that. */
static void follow_transfer(RealClient *client) {
    HostPort *target = &client->bot.client->session->target.server;
    *target = (HostPort){DEFAULT_HOST, open_link(client, address_or_give_up(target)).port};
}

static void on_event(void *data, const FreshetEvent *event, Micros now) {
    RealClient *client = data;
    bot_on_event(&client->bot, event);
    if (event->type == FRESHET_EVENT_TRANSFER && client->bot.client && client->relay)
        follow_transfer(client);
    client->options.on_event(client->options.data, event, now);
}

RealClient *real_clients_add(RealClients *clients, const RealClientOptions *options) {
    RealClient *client = NEW(RealClient);
    ARRAY_PUSH(*clients, client);
    *client = (RealClient){*options, bot_create(NULL, &options->login), .wake_at = NEVER};
    client->bot.has_asked = !options->logs_in;
    Address to = options->to;
    if (options->link) {
        client->link = *options->link;
        client->link.stream = options->is_browser;
        to = open_link(client, to);
    }
    if (options->is_browser) {
        client->page = (Page){on_event, client, options->logs_in ? &client->bot.options : NULL,
                              .secret = options->secret};
        page_open(&client->page, to);
    } else {
        client->bot.client =
            freshet_client_create(&(FreshetClientOptions){.address = address_text(to).text,
                                                          .watch = options->watches,
                                                          .secret = options->secret,
                                                          .storage_path = ""});
    }
    client->replica =
        options->is_browser ? &client->page.replica : &client->bot.client->session->replica;
    return client;
}

static int socket_of(const RealClient *client) {
    if (client->bot.client) return (int)freshet_client_socket(client->bot.client);
    return client->page.socket.open ? client->page.socket.fd : -1;
}

/* The regular turns are for handshakes and timers, which the libraries keep to themselves. */
static Micros next_turn_at(const RealClient *client) {
    Micros due_at = client->bot.client ? session_next_update(client->bot.client->session)
                                       : page_next_ack(&client->page);
    return MIN(MIN(due_at, client->wake_at), client->served_at + TRANSPORT_POLL_INTERVAL);
}

static void watch(RealClient *client, PollSet *set) {
    if (client->relay) relay_watch(client->relay, set);
    if (client->former_relay) relay_watch(client->former_relay, set);
    client->watched =
        poll_set_add(set, socket_of(client), true, client->page.socket.outgoing.count);
    poll_set_wake_by(set, next_turn_at(client));
}

static void serve(RealClient *client, const PollSet *set) {
    if (client->relay) relay_serve(client->relay, set);
    if (client->former_relay) relay_serve(client->former_relay, set);
    Micros now = clock_now();
    if (!set->sockets.items[client->watched].revents && now < next_turn_at(client)) return;
    client->served_at = now;
    FreshetClient *native = client->bot.client;
    if (!native) page_serve(&client->page, now);
    for (const FreshetEvent *event; native && (event = freshet_client_poll(native));)
        on_event(client, event, native->now);
    if (client->options.act) client->options.act(client->options.data, now);
}

void real_clients_watch(RealClients *clients, PollSet *set) {
    for (size_t i = 0; i < clients->count; i++) watch(clients->items[i], set);
}

void real_clients_serve(RealClients *clients, const PollSet *set) {
    for (size_t i = 0; i < clients->count; i++) serve(clients->items[i], set);
}

void real_clients_turn(RealClients *clients, Micros deadline) {
    PollSet set = {.wake_at = deadline};
    real_clients_watch(clients, &set);
    if (poll_set_wait(&set)) real_clients_serve(clients, &set);
    free(set.sockets.items);
}

void real_clients_close(RealClients *clients) {
    for (size_t i = 0; i < clients->count; i++) {
        RealClient *client = clients->items[i];
        if (client->options.is_browser) page_close(&client->page);
        freshet_client_destroy(client->bot.client);
        relay_close(client->relay);
        relay_close(client->former_relay);
        free(client);
    }
    free(clients->items);
}

MeterReading real_client_meter(const RealClient *client) {
    RelayTotals totals = relay_totals(client->relay);
    return (MeterReading){clock_now(),
                          {totals.counters[LINK_DOWN], totals.counters[LINK_UP]},
                          client->bot.client ? client->bot.client->session->traffic
                                             : client->page.traffic};
}
