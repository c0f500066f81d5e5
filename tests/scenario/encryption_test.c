/* What someone on the path can read, alter and replay, and how a client knows its server. */
#include "tests/helpers/folder.h"
#include "tests/helpers/scenario.h"

#include "protocol/transport/enet/host.h"
#include "protocol/transport/internal.h"
#include "support/files.h"

#include <arpa/inet.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <string.h>

#define REMOTE "192.0.2.1:48888" /* Only ever dialled on the simulated network. */

static Buffer capture;

static void capture_all(Station *station, LinkDirection direction, Bytes datagram) {
    (void)station, (void)direction;
    buffer_append(&capture, datagram.data, datagram.size);
}

static size_t secrets_in_capture(bool plaintext) {
    Scenario *run =
        scenario_start(&(ScenarioOptions){.host.sessions.plaintext_from_anywhere = true});
    Guest *bob = scenario_add(run, &(FreshetClientOptions){.name = "Rumpelstiltskin",
                                                           .secret = "a-guest's-long-secret",
                                                           .plaintext = plaintext});
    bob->station->tap = capture_all;
    AWAIT(run, guest_is_playing(bob), SECONDS(1));
    guest_send(bob, "say", "\"meet me at the mill\"");
    assert_text(guest_await(bob, FRESHET_EVENT_MESSAGE).name, "said");

    const char *const secrets[] = {"Rumpelstiltskin", "meet me at the mill",
                                   "a-guest's-long-secret",
                                   bob->client->session->login.resume_token};
    size_t found = 0;
    for (size_t i = 0; i < COUNT_OF(secrets); i++)
        found += !!find_bytes(buffer_bytes(&capture), text_bytes(secrets[i]));
    scenario_stop(run);
    buffer_free(&capture);
    return found;
}

Test(encryption, a_capture_holds_no_name_chat_or_secret) {
    assert_int(secrets_in_capture(true), 4);
    assert_int(secrets_in_capture(false), 0);
}

Test(encryption, plaintext_is_refused_from_beyond_loopback) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *remote = scenario_add(run, &(FreshetClientOptions){.name = "far", .plaintext = true});
    Guest *local = scenario_add(run, &(FreshetClientOptions){.name = "near", .plaintext = true});
    local->station->ip = htonl(INADDR_LOOPBACK);
    assert_text(guest_await(remote, FRESHET_EVENT_CLOSED).text,
                "This server takes plaintext only from loopback");
    AWAIT(run, guest_is_playing(local), SECONDS(1));
    scenario_stop(run);
}

/* Flips bits in the first datagram that has the pattern, `offset` bytes after its start. */
static struct {
    Bytes pattern;
    size_t offset;
    uint8_t bits;
    bool done;
} edit;

static void edit_once(Station *station, LinkDirection direction, Bytes datagram) {
    (void)station, (void)direction;
    uint8_t *found = edit.done ? NULL : (uint8_t *)find_bytes(datagram, edit.pattern);
    if (found) found[edit.offset] ^= edit.bits;
    edit.done |= found != NULL;
}

static Guest *join_with_edited_challenge(Scenario *run, uint8_t feature_bits) {
    edit.pattern = BYTES("\x94\x00\x02\x01\xc4\x08");
    edit.offset = 3;
    edit.bits = feature_bits;
    Guest *bob = scenario_add(run, &(FreshetClientOptions){.name = "bob"});
    bob->station->tap = edit_once;
    return bob;
}

Test(encryption, cannot_be_stripped_from_the_challenge) {
    Scenario *run =
        scenario_start(&(ScenarioOptions){.host.sessions.plaintext_from_anywhere = true});
    assert_text(guest_await(join_with_edited_challenge(run, 1), FRESHET_EVENT_CLOSED).text,
                "The server offers no encryption");
    scenario_stop(run);
}

Test(encryption, an_altered_greeting_spoils_the_keys) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *bob = join_with_edited_challenge(run, 2);
    assert_text(guest_await(bob, FRESHET_EVENT_CLOSED).name, "lost");
    assert_int(guest_count(bob, FRESHET_EVENT_CONNECTED), 0);
    scenario_stop(run);
}

static void flip_last_bit_once(Station *station, LinkDirection direction, Bytes datagram) {
    (void)station;
    if (direction != LINK_UP || edit.done) return;
    ((uint8_t *)datagram.data)[datagram.size - 1] ^= 1;
    edit.done = true;
}

Test(encryption, an_altered_command_forces_a_resume_and_is_applied_once) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *bob = scenario_join(run, "bob");
    uint64_t avatar = guest_avatar(bob).id;
    scenario_rest(run, MILLIS(500));
    bob->station->tap = flip_last_bit_once;
    guest_send(bob, "note", "0");
    guest_await(bob, FRESHET_EVENT_RECONNECTING);
    guest_send(bob, "note", "1");
    scenario_rest(run, SECONDS(2));
    guest_assert_notes(bob, 2);
    assert_int(guest_avatar(bob).id, avatar);
    scenario_stop(run);
}

static size_t packets_accepted;

static void count_packets(TransportEvent *event) {
    packets_accepted += event->type == TRANSPORT_PACKET;
}

/* Under a new ENet sequence number each time, so that it is the cipher that has to decide. */
static size_t accepted_of(Guest *guest, Bytes sealed) {
    size_t before = packets_accepted;
    Peer *peer = station_connection(guest->station)->peer;
    channels_want_flush(&peer->channels);
    enet_peer_send(peer->channels.enet, CHANNEL_SYNC,
                   enet_packet_create(sealed.data, sealed.size, ENET_PACKET_FLAG_UNSEQUENCED));
    scenario_rest(guest->run, MILLIS(20));
    return packets_accepted - before;
}

Test(encryption, an_altered_replayed_or_very_old_packet_is_dropped) {
    Scenario *run = scenario_start(&(ScenarioOptions){0});
    Guest *bob = scenario_join(run, "bob");
    scenario_rest(run, MILLIS(1200)); /* The next heartbeat is far off. */
    bob->client->inspect = count_packets;
    Cipher *cipher = &station_connection(bob->station)->peer->cipher;
    uint8_t sealed[70][1 + SEALING_BYTES];
    for (size_t i = 0; i < COUNT_OF(sealed); i++) cipher_seal_packet(cipher, BYTES("x"), sealed[i]);

    for (size_t at = 0; at < sizeof sealed[0]; at++) {
        sealed[69][at] ^= 0x10;
        assert_int(accepted_of(bob, (Bytes){sealed[69], sizeof sealed[0]}), 0);
        sealed[69][at] ^= 0x10;
    }
    assert_int(accepted_of(bob, (Bytes){sealed[69], 5}), 0);
    const struct {
        size_t index, accepted;
    } arrivals[] = {{69, 1}, {69, 0}, {6, 1}, {6, 0}, {5, 0}, {68, 1}};
    for (size_t i = 0; i < COUNT_OF(arrivals); i++)
        assert_int(accepted_of(bob, (Bytes){sealed[arrivals[i].index], sizeof sealed[0]}),
                   arrivals[i].accepted);
    scenario_stop(run);
}

/* Empty if it was welcomed. */
static const char *refusal_by(const char *server_folder, FreshetClientOptions options) {
    Scenario *run =
        scenario_start(&(ScenarioOptions){.host.sessions.certificate.folder = server_folder});
    options.name = "bob";
    Guest *bob = scenario_add(run, &options);
    AWAIT(run, guest_is_playing(bob) || guest_count(bob, FRESHET_EVENT_CLOSED), SECONDS(1));
    const char *refusal =
        guest_is_playing(bob) ? "" : formatted("%s", guest_await(bob, FRESHET_EVENT_CLOSED).text);
    scenario_stop(run);
    return refusal;
}

Test(encryption, a_key_is_pinned_on_first_use_and_a_changed_one_refused) {
    const char *server = scratch_folder(), *impostor = scratch_folder(),
               *storage = scratch_folder();
    FreshetClientOptions options = {.address = REMOTE, .storage_path = storage};
    const char *pin = formatted("%s/servers/192.0.2.1_48888", storage);
    assert_text(refusal_by(server, options), "");
    assert_text(refusal_by(server, options), "");
    assert_text(refusal_by(impostor, options),
                formatted("The key of 192.0.2.1 has changed. If you expect that, delete %s", pin));
    assert_int(remove(pin), 0);
    assert_text(refusal_by(impostor, options), "");

    cr_assert(file_write(pin, BYTES("damaged"), &(Failure){0}));
    assert_contains(refusal_by(impostor, options), "is damaged. To trust it anew, delete");
}

static bool trusts(const char *storage, const char *address, const Certificate *certificate) {
    TrustOptions options = {.storage_path = storage};
    cr_assert(host_port_parse(address, &options.server, &(Failure){0}));
    Trust *trust = trust_create(&options, &(Failure){0});
    STACK_OF(X509) *chain = sk_X509_new_null();
    sk_X509_push(chain, SSL_CTX_get0_certificate(certificate->context));
    TrustCheck *check = trust_check_start(trust, chain);
    bool trusted = trust_check_conclude(check, &(Failure){0});
    trust_check_release(check);
    sk_X509_free(chain);
    trust_destroy(trust);
    return trusted;
}

Test(encryption, a_pin_holds_for_each_spelling_of_a_name) {
    const char *storage = scratch_folder();
    Certificate *server = certificate_obtain(&(CertificateOptions){0}, &(Failure){0}),
                *impostor = certificate_obtain(&(CertificateOptions){0}, &(Failure){0});
    cr_assert(trusts(storage, "game.test:1", server));
    cr_assert(trusts(storage, "GAME.test.:1", server));
    cr_assert_not(trusts(storage, "Game.Test.:1", impostor));

    cr_assert(file_write(formatted("%s/servers/old.test._1", storage),
                         text_bytes(server->fingerprint.text), &(Failure){0}));
    cr_assert_not(trusts(storage, "old.test:1", impostor));
    cr_assert(trusts(storage, "old.test.:1", server));
    certificate_destroy(server);
    certificate_destroy(impostor);
}

Test(encryption, nothing_is_pinned_for_loopback) {
    FreshetClientOptions options = {.address = "localhost", .storage_path = scratch_folder()};
    assert_text(refusal_by(NULL, options), "");
    assert_text(refusal_by(NULL, options), "");
}

Test(encryption, a_fingerprint_admits_only_its_key) {
    const char *server = scratch_folder();
    Certificate *certificate =
        certificate_obtain(&(CertificateOptions){.folder = server}, &(Failure){0});
    FreshetClientOptions options = {.fingerprint = certificate->fingerprint.text};
    assert_text(refusal_by(server, options), "");
    assert_contains(refusal_by(NULL, options), "is not the expected one, but sha256:");
    assert_contains(refusal_by(server, (FreshetClientOptions){.fingerprint = "sha256:12"}),
                    "64 hex digits");
    certificate_destroy(certificate);
}
