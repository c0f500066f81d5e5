/* A bare ngtcp2 client does to an endpoint what no browser would. Time is virtual. */
#include "gateway/quic/connection.h"
#include "support/random.h"

#include <criterion/criterion.h>
#include <ngtcp2/ngtcp2_crypto_gnutls.h>
#include <unistd.h>

#if HAS_NGTCP2_1
#define LEVEL_1RTT NGTCP2_ENCRYPTION_LEVEL_1RTT
#define reset_stream(id) ngtcp2_conn_shutdown_stream_write(client, 0, id, 0)
#else
#define LEVEL_1RTT NGTCP2_CRYPTO_LEVEL_APPLICATION
#define reset_stream(id) ngtcp2_conn_shutdown_stream_write(client, id, 0)
#endif

#define REQUEST_TIMEOUT SECONDS(10)

static Quotas quotas;
static Refusals refusals;
static Credentials *credentials;
static QuicEndpoint *endpoint;
static UdpSocket udp;
static UdpPath path;
static ngtcp2_conn *client;
static gnutls_session_t tls;
static Micros now;

static void fill(uint8_t *bytes, size_t size_bytes, const ngtcp2_rand_ctx *context) {
    (void)context;
    random_secret(bytes, size_bytes);
}

static int make_id(ngtcp2_conn *ngtcp2, ngtcp2_cid *id, uint8_t *token, size_t size_bytes,
                   void *data) {
    (void)ngtcp2, (void)data;
    id->datalen = size_bytes;
    random_secret(id->data, size_bytes);
    random_secret(token, NGTCP2_STATELESS_RESET_TOKENLEN);
    return 0;
}

static ngtcp2_conn *get_client(ngtcp2_crypto_conn_ref *reference) {
    (void)reference;
    return client;
}

static void start_tls(void) {
    static ngtcp2_crypto_conn_ref reference = {.get_conn = get_client};
    const gnutls_datum_t protocol = {(uint8_t[]){'h', '3'}, 2};
    cr_assert(!gnutls_init(&tls, GNUTLS_CLIENT) &&
              !gnutls_priority_set(tls, credentials->ciphers) &&
              !ngtcp2_crypto_gnutls_configure_client_session(tls) &&
              !gnutls_credentials_set(tls, GNUTLS_CRD_CERTIFICATE, credentials->certificate) &&
              !gnutls_alpn_set_protocols(tls, &protocol, 1, 0));
    gnutls_session_set_ptr(tls, &reference);
    ngtcp2_conn_set_tls_native_handle(client, tls);
}

static void start_client(void) {
    const ngtcp2_callbacks callbacks = {
        .client_initial = ngtcp2_crypto_client_initial_cb,
        .recv_retry = ngtcp2_crypto_recv_retry_cb,
        .recv_crypto_data = ngtcp2_crypto_recv_crypto_data_cb,
        .encrypt = ngtcp2_crypto_encrypt_cb,
        .decrypt = ngtcp2_crypto_decrypt_cb,
        .hp_mask = ngtcp2_crypto_hp_mask_cb,
        .update_key = ngtcp2_crypto_update_key_cb,
        .delete_crypto_aead_ctx = ngtcp2_crypto_delete_crypto_aead_ctx_cb,
        .delete_crypto_cipher_ctx = ngtcp2_crypto_delete_crypto_cipher_ctx_cb,
        .get_path_challenge_data = ngtcp2_crypto_get_path_challenge_data_cb,
        .rand = fill,
        .get_new_connection_id = make_id};
    ngtcp2_settings settings;
    ngtcp2_settings_default(&settings);
    settings.initial_ts = to_timestamp(now);
    ngtcp2_transport_params parameters;
    ngtcp2_transport_params_default(&parameters);
    parameters.initial_max_streams_uni = 3;
    const ngtcp2_cid id = {.datalen = CONNECTION_ID_BYTES};
    ngtcp2_path view = path_view(&path);
    cr_assert(!ngtcp2_conn_client_new(&client, &id, &id, &view, NGTCP2_PROTO_VER_V1, &callbacks,
                                      &settings, &parameters, NULL, NULL));
    start_tls();
}

static void set_up(void) {
    const Address loopback = {.ip = IP_LOOPBACK};
    Failure failure;
    now = SECONDS(1);
    quotas = quotas_create(&(QuotaOptions){0});
    credentials = credentials_generate(clock_wall(), &failure);
    const QuicOptions options = {
        .quotas = &quotas, .refusals = &refusals, .request_timeout = REQUEST_TIMEOUT};
    endpoint = quic_open(&options, loopback, &failure);
    cr_assert(credentials && endpoint && udp_socket_open(&udp, loopback, &failure));
    path = (UdpPath){.local = address_to_socket(udp.address),
                     .remote = address_to_socket(quic_address(endpoint))};
    start_client();
}

static void tear_down(void) {
    ngtcp2_conn_del(client);
    gnutls_deinit(tls);
    close(udp.fd);
    quic_destroy(endpoint);
    credentials_release(credentials);
    quotas_free(&quotas);
}

TestSuite(quic_connection, .init = set_up, .fini = tear_down);

static void send_packet(void) {
    uint8_t packet[QUIC_PACKET_BYTES_MAX];
    ngtcp2_ssize size =
        ngtcp2_conn_write_pkt(client, NULL, NULL, packet, sizeof packet, to_timestamp(now));
    if (size > 0) udp_socket_send(&udp, (Bytes){packet, (size_t)size}, &path);
}

static void take_turn(void) {
    now += MILLIS(10);
    cr_assert_lt(now, REQUEST_TIMEOUT, "nothing came of it");
    send_packet();
    quic_read(endpoint, credentials, now);
    quic_update(endpoint, now);
    uint8_t packet[2048];
    ngtcp2_path view = path_view(&path);
    for (ssize_t size; (size = udp_socket_receive(&udp, packet, sizeof packet, &(UdpPath){0})) > 0;)
        ngtcp2_conn_read_pkt(client, &view, NULL, packet, (size_t)size, to_timestamp(now));
}

static bool is_connected(void) {
    return quic_totals(endpoint).connections;
}

static void shake_hands(void) {
    while (!is_connected() ||
           !ngtcp2_conn_get_handshake_completed(endpoint->connections.items[0].connection->ngtcp2))
        take_turn();
}

static void expect_end(void) {
    while (is_connected()) take_turn();
}

/* ngtcp2 would allow a third stream in its place, for which a connection has no room. */
Test(quic_connection, a_stream_that_is_reset_before_its_first_byte_ends_it) {
    int64_t id;
    shake_hands();
    cr_assert(!ngtcp2_conn_open_bidi_stream(client, &id, NULL) && !reset_stream(id));
    expect_end();
}

Test(quic_connection, a_tls_message_after_the_handshake_ends_it) {
    static const uint8_t key_update[] = {24, 0, 0, 1, 0};
    shake_hands();
    cr_assert(!ngtcp2_conn_submit_crypto_data(client, LEVEL_1RTT, key_update, sizeof key_update));
    expect_end();
}

Test(quic_connection, a_handshake_that_is_left_unfinished_ends_at_the_deadline) {
    while (!is_connected()) take_turn();
    quic_update(endpoint, now + REQUEST_TIMEOUT - 1);
    cr_expect(is_connected());
    quic_update(endpoint, now + REQUEST_TIMEOUT);
    cr_expect_not(is_connected());
    cr_expect_eq(refusals.counts[REFUSAL_SLOW_REQUEST], 1);
}
