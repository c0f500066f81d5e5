/* The handshake, and the remedies for ENet's traps. */
#include "tests/helpers/raw.h"

#include "protocol/transport/enet/host.h"
#include "protocol/transport/internal.h"

#include <arpa/inet.h>
#include <string.h>

/* A change to make in passing to the first bytes of a greeting. */
static struct {
    Bytes greeting;
    size_t offset;
    uint8_t flipped_bits;
    unsigned count;
} edit;

static void edit_greeting(Station *station, LinkDirection direction, Bytes datagram) {
    (void)station;
    (void)direction;
    uint8_t *found = (uint8_t *)find_bytes(datagram, edit.greeting);
    edit.count += found != NULL;
    if (found) found[edit.offset] ^= edit.flipped_bits;
}

static void assert_greeting_ends_in(Bytes greeting, size_t offset, uint8_t flipped_bits,
                                    const char *expected) {
    Scenario *run = scenario_start(
        &(ScenarioOptions){.link.rtt_ms = 40, .host.sessions.plaintext_from_anywhere = true});
    edit.greeting = greeting;
    edit.offset = offset;
    edit.flipped_bits = flipped_bits;
    edit.count = 0;
    /* Encrypted, any edit would spoil the keys. */
    Guest *bob = scenario_add(run, &(FreshetClientOptions){.name = "bob", .plaintext = true});
    bob->station->tap = edit_greeting;
    AWAIT(run, bob->heard.count, SECONDS(12));
    assert_between(edit.count, 1, 100);
    assert_text(formatted("%s: %s", bob->heard.items[0].name, bob->heard.items[0].text), expected);
    scenario_stop(run);
}

#define CHALLENGE BYTES("\x94\x00\x02\x01\xc4\x08")
#define ECHO BYTES("\x94\x01\x02\x00\xc4\x08")

Test(transport, another_protocol_version_is_told_so) {
    assert_greeting_ends_in(
        ECHO, 2, 3, "version: The client speaks protocol version 1 and the server version 2");
    assert_greeting_ends_in(
        CHALLENGE, 2, 3, "version: The client speaks protocol version 2 and the server version 1");
}

Test(transport, a_newer_server_with_unknown_features_is_accepted) {
    assert_greeting_ends_in(CHALLENGE, 2, 1, ": ");
    assert_greeting_ends_in(CHALLENGE, 3, 0x54, ": ");
}

Test(transport, a_wrong_greeting_ends_the_connection) {
    /* The address is unproven, so the server spends no bytes on a reason. */
    assert_greeting_ends_in(ECHO, 6, 1, "lost: Lost the connection to 127.0.0.1:48888");
    assert_greeting_ends_in(CHALLENGE, 1, 9, "protocol: That is not a Freshet server");
}

static void send_datagram(Station *station, Bytes datagram) {
    station->io.send(station->io.context, (Address){0}, datagram);
}

static void send_connect(Station *station, uint32_t connect_id) {
    ENetProtocolConnect connect = {
        .header = {ENET_PROTOCOL_COMMAND_CONNECT | ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE, 0xFF,
                   htons(1)},
        .incomingSessionID = 0xFF,
        .outgoingSessionID = 0xFF,
        .mtu = htonl(1400),
        .windowSize = htonl(ENET_PROTOCOL_MAXIMUM_WINDOW_SIZE),
        .channelCount = htonl(CHANNEL_COUNT),
        .connectID = connect_id};
    uint8_t datagram[4 + sizeof connect] = {0x8F, 0xFF};
    memcpy(datagram + 4, &connect, sizeof connect);
    send_datagram(station, (Bytes){datagram, sizeof datagram});
}

static size_t half_open_peers(const Scenario *run) {
    const Adapter *adapter = run->host->sessions.transport->adapter;
    size_t count = 0;
    for (size_t i = 0; i < adapter->peers_max; i++)
        count += adapter->peers[i].state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT;
    return count;
}

Test(transport, a_half_open_peer_is_swept_and_draws_at_most_three_times_its_bytes) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Station *silent = scenario_add_station(run, NULL);
    send_connect(silent, 1);
    scenario_rest(run, MILLIS(100));
    assert_int(half_open_peers(run), 1);
    scenario_rest(run, MILLIS(2950));
    assert_int(half_open_peers(run), 0);

    scenario_rest(run, SECONDS(40));
    assert_between(link_counters(silent->link, LINK_DOWN)->offered.wire_bytes, 1,
                   3 * link_counters(silent->link, LINK_UP)->offered.wire_bytes);
    scenario_stop(run);
}

static size_t payload_bytes(const Station *station, LinkDirection direction) {
    LinkCount offered = link_counters(station->link, direction)->offered;
    return offered.wire_bytes - offered.packets * UDP_IP_HEADER_BYTES;
}

/* One who cannot see the server's datagrams can still guess the ack that completes a connect. */
Test(transport, a_completed_connect_draws_at_most_three_times_its_bytes) {
    for (int pings = 0; pings <= 40; pings += 8) {
        Scenario *run = scenario_start(&(ScenarioOptions){0});
        Station *blind = scenario_add_station(run, NULL);
        send_connect(blind, 1);
        scenario_rest(run, MILLIS(2500));
        const ENetPeer *slot = &run->host->sessions.transport->adapter->peers[0];
        uint8_t session = (uint8_t)(slot->incomingSessionID << 4);
        uint16_t time = (uint16_t)(scenario_now(run) / 1000);
        const uint8_t ack[] = {session,
                               0,
                               ENET_PROTOCOL_COMMAND_ACKNOWLEDGE,
                               0xFF,
                               0,
                               1,
                               0,
                               1,
                               (uint8_t)(time >> 8),
                               (uint8_t)time};
        const uint8_t ping[] = {0x80 | session,
                                0,
                                0,
                                0,
                                ENET_PROTOCOL_COMMAND_PING | ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE,
                                0xFF,
                                0,
                                2};
        send_datagram(blind, (Bytes){ack, sizeof ack});
        scenario_rest(run, MILLIS(50));
        assert_int(slot->state, ENET_PEER_STATE_CONNECTED);
        for (int i = 0; i < pings; i++) {
            send_datagram(blind, (Bytes){ping, sizeof ping});
            scenario_rest(run, MILLIS(100));
        }
        scenario_rest(run, SECONDS(20));
        assert_int(slot->state, ENET_PEER_STATE_DISCONNECTED);
        assert_between(payload_bytes(blind, LINK_DOWN), 1, 3 * payload_bytes(blind, LINK_UP));
        scenario_stop(run);
    }
}

Test(transport, half_open_peers_cannot_fill_the_server) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *bob = scenario_join(run, "bob");
    Station *silent = scenario_add_station(run, NULL);
    for (uint32_t id = 1; id <= 5000; id++) {
        send_connect(silent, id);
        if (id % 100 == 0) scenario_rest(run, MILLIS(1));
    }
    assert_between(half_open_peers(run), 1, TRANSPORT_PEERS_MAX / 2.0);
    guest_send(bob, "note", "0");
    scenario_rest(run, MILLIS(100));
    guest_assert_notes(bob, 1);
    scenario_join(run, "ann");
    scenario_stop(run);
}

static int let_everything_in(ENetHost *host, ENetEvent *event) {
    (void)host, (void)event;
    const Adapter *adapter = running_lane->adapter;
    lane_show(running_lane, adapter->peers, adapter->slots_in_use);
    return 0;
}

Test(transport, fragments_are_dropped_before_enet_allocates_for_them) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *bob = scenario_join(run, "bob");
    const ENetPeer *client = bob->client->session->peer->channels.enet;
    ENetPeer *server = station_connection(bob->station)->peer->channels.enet;
    uint16_t next = htons(server->channels[CHANNEL_STREAM].incomingReliableSequenceNumber + 1);
    ENetProtocolSendFragment fragment = {
        .header = {ENET_PROTOCOL_COMMAND_SEND_FRAGMENT, CHANNEL_STREAM, next},
        .startSequenceNumber = next,
        .dataLength = htons(1),
        .fragmentCount = htonl(4000),
        .totalLength = htonl(4000)};
    uint16_t header =
        htons((uint16_t)(client->outgoingPeerID | client->outgoingSessionID
                                                      << ENET_PROTOCOL_HEADER_SESSION_SHIFT));
    uint8_t datagram[sizeof header + sizeof fragment + 1] = {0};
    memcpy(datagram, &header, sizeof header);
    memcpy(datagram + sizeof header, &fragment, sizeof fragment);

    send_datagram(bob->station, (Bytes){datagram, sizeof datagram});
    scenario_rest(run, MILLIS(10));
    assert_int(server->totalWaitingData, 0);
    guest_send(bob, "note", "0");
    scenario_rest(run, MILLIS(100));
    guest_assert_notes(bob, 1);

    /* The datagram is a real one: without the filter, ENet takes it. */
    run->host->sessions.transport->adapter->host->intercept = let_everything_in;
    fragment.header.reliableSequenceNumber = fragment.startSequenceNumber = htons(ntohs(next) + 9);
    memcpy(datagram + sizeof header, &fragment, sizeof fragment);
    send_datagram(bob->station, (Bytes){datagram, sizeof datagram});
    scenario_rest(run, MILLIS(10));
    assert_int(server->totalWaitingData, 4000);
    scenario_stop(run);
}

Test(transport, oversized_empty_and_random_datagrams_delay_nobody) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Station *noisy = scenario_add_station(run, NULL);
    Guest *bob = scenario_join(run, "bob");
    uint8_t noise[5000];
    for (int round = 0; round < 200; round++) {
        for (size_t i = 0; i < 64; i++) noise[i] = (uint8_t)random_next(&run->random);
        send_datagram(noisy, (Bytes){noise, sizeof noise});
        send_datagram(noisy, (Bytes){noise, round % 64});
        guest_send(bob, "note", formatted("%d", round));
        scenario_rest(run, MILLIS(25));
        guest_assert_notes(bob, round + 1);
    }
    scenario_stop(run);
}

Test(transport, a_burst_of_empty_datagrams_is_read_at_once) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Station *noisy = scenario_add_station(run, NULL);
    Guest *bob = scenario_join(run, "bob");
    for (int i = 0; i < 4000; i++) send_datagram(noisy, text_bytes(""));
    guest_send(bob, "note", "0");
    scenario_rest(run, MILLIS(25));
    guest_assert_notes(bob, 1);
    scenario_stop(run);
}

static void assert_holds_at(double loss_percent, Micros slowest_allowed) {
    Scenario *run = scenario_start(
        &(ScenarioOptions){.seed = 7, .link = {.rtt_ms = 100, .loss_percent = loss_percent}});
    Guest *busy = scenario_join(run, "busy"), *idle = scenario_join(run, "idle");
    size_t slow = 0;
    for (size_t number = 0; number < 600; number++) {
        guest_send(busy, "note", formatted("%zu", number));
        scenario_rest(run, slowest_allowed);
        slow += ((Notes *)freshet_player_data(guest_player(busy)))->count <= number;
    }
    scenario_rest(run, SECONDS(5));
    guest_assert_notes(busy, 600);
    assert_between(slow, 0, 12);
    assert_int(guest_count(busy, FRESHET_EVENT_RECONNECTING), 0);
    assert_int(guest_count(idle, FRESHET_EVENT_RECONNECTING), 0);
    scenario_stop(run);
}

Test(transport, heavy_loss_neither_drops_a_connection_nor_holds_commands_up) {
    assert_holds_at(20, MILLIS(500));
    assert_holds_at(30, MILLIS(750));
}

Test(transport, connecting_works_under_heavy_loss) {
    Scenario *run =
        scenario_start(&(ScenarioOptions){.seed = 8, .link = {.rtt_ms = 100, .loss_percent = 30}});
    for (int i = 0; i < 200; i++)
        scenario_add(run, &(FreshetClientOptions){.name = formatted("guest-%d", i)});
    /* Giving up within 5 s on a server that is not there costs about 3 in 1,000 of these. */
    AWAIT(run, freshet_player_count(run->home) >= 197, SECONDS(20));
    scenario_stop(run);
}

Test(transport, a_rising_round_trip_loses_no_packets) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 100});
    scenario_spawn_dots(run, 3, 50);
    Guest *bob = scenario_join(run, "bob");
    for (int round = 0; round < 200; round++) {
        if (round == 100) guest_set_link(bob, &(LinkOptions){.rtt_ms = 300});
        scenario_stir_dots(run, 50);
        freshet_send(guest_player(bob), "noted", freshet_int(round));
        scenario_rest(run, MILLIS(100));
        assert_between(freshet_client_stats(bob->client)->loss_percent, 0, 0);
    }
    scenario_stop(run);
}

Test(transport, a_lost_piece_does_not_jam_a_fast_stream) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link = {.rtt_ms = 20, .loss_percent = 2}});
    Guest *bob = scenario_join(run, "bob");
    FreshetValue text = freshet_string(repeated("x", 4000));
    for (size_t sent = 100; sent <= 500; sent += 100) {
        for (int i = 0; i < 100; i++) freshet_client_send(bob->client, "say", text);
        AWAIT(run, guest_count(bob, FRESHET_EVENT_MESSAGE) == sent, SECONDS(5));
        scenario_rest(run, SECONDS(1));
    }
    scenario_stop(run);
}

Test(transport, large_messages_cross_a_narrow_slow_path_without_flooding_it) {
    Scenario *run = scenario_start(
        &(ScenarioOptions){.link = {.rate_kbit_per_s = 32, .rtt_ms = 100, .mtu_bytes = 1280}});
    Guest *bob = scenario_join(run, "bob");
    for (int i = 0; i < 4; i++)
        freshet_send(guest_player(bob), "said", freshet_string(repeated("x", 16000)));
    AWAIT(run, guest_count(bob, FRESHET_EVENT_MESSAGE) == 4, SECONDS(28));
    assert_int(guest_await(bob, FRESHET_EVENT_MESSAGE).value.length, 16000);
    assert_between(link_counters(bob->station->link, LINK_DOWN)->offered.wire_bytes, 64000, 80000);
    scenario_stop(run);
}
