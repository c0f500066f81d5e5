/* Waiting until nothing that the test has caused is still under way. */
#include "testkit/test.h"

#include "protocol/values/value.h"

enum {
    STORE_TICKS = 2 /* For a read, and for the commit that its callback asks for. */
};

static const Player *playing(const Station *station) {
    const Connection *connection = station_connection(station);
    return connection ? connection_playing(connection) : NULL;
}

/* Whether the server has all that this client has said, and both agree on where it stands. */
static bool is_heard(const Station *station) {
    const Session *session = station->client->session;
    if (station_is_away(station) || session->state == FRESHET_CLOSED) return true;
    const Connection *connection = station_connection(station);
    if (!connection || session->leaving) return false;
    const Player *player = connection->player;
    if (!player) return session->state == FRESHET_CONNECTED && !session->login.wanted;
    if (player->state == PLAYER_AWAITING_GAME) return true;
    return session->state == FRESHET_PLAYING && session->synced &&
           session->epoch == connection->replicator.epoch &&
           player->commands == session->confirmed_commands + session->unconfirmed_commands.count &&
           (!session->input.wanted.type ||
            value_equal(session->input.wanted, player->input.newest));
}

/* Whether the client has acknowledged that tick's state, and its events have left. */
static bool has_left_server(const Station *station, Stamp tick) {
    const Player *player = playing(station);
    if (!player) return true;
    const Outbox *outbox = &player->outbox;
    return slots_held_through(&station_connection(station)->replicator.slots) >= tick &&
           !(outbox->waiting.count && payload_queue_at(&outbox->waiting, 0)->tick <= tick) &&
           !outbox->blobs.count && !outbox_unsent_bytes(outbox);
}

static void await_delivery(FreshetTest *test, const Station *station, Stamp tick) {
    const Session *session = station->client->session;
    TEST_AWAIT(test, is_heard(station) && has_left_server(station, tick), "a player's state");
    const Player *player = playing(station);
    if (!player) return;
    const Outbox *outbox = &player->outbox;
    uint32_t events = outbox->confirmed + outbox->forgotten.events + outbox->sent.events;
    uint32_t rejections = outbox_rejections_sent(outbox);
    TEST_AWAIT(test,
               playing(station) ? session->events_received >= events &&
                                      session->rejections_received >= rejections
                                : is_heard(station),
               "a player's events");
}

void freshet_test_settle(FreshetTest *test) {
    const Network *network = test->network;
    for (size_t i = 0; i < network->stations.count; i++)
        TEST_AWAIT(test, is_heard(network->stations.items[i]), "a player's commands");
    freshet_test_run(test, STORE_TICKS);
    Stamp tick = network->host->sim.universe.tick;
    for (size_t i = 0; i < network->stations.count; i++)
        await_delivery(test, network->stations.items[i], tick);
}
