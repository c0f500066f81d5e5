#include "gateway/quic/connection.h"

#include "support/random.h"

#include <ngtcp2/ngtcp2_crypto_gnutls.h>
#include <string.h>

#define IDLE_TIMEOUT SECONDS(15)
#define TIMER_SLACK MILLIS(10)

enum {
    /* The server's pacer already fits all of this traffic to the link, and knows random loss from
     * congestion. QUIC's window does not, and would shrink to two packets and hold fresh state
     * back. ngtcp2 reckons that least window in packets of this size, so it stays above 16 KiB. */
    WINDOW_UNIT_BYTES = 8 * 1024,
    STREAM_WINDOW_BYTES = 32 * 1024,
    CONTROL_WINDOW_BYTES = 4 * 1024,
    CONTROL_STREAMS_MAX = 8, /* HTTP/3 needs three, and a client may add some of reserved types. */
    DATAGRAM_FRAME_BYTES_MAX = 1500,
    UDP_PAYLOAD_BYTES_MAX = 1500,
};

uint64_t connection_id_key(const uint8_t *id) {
    uint64_t key;
    memcpy(&key, id, sizeof key);
    return key;
}

static void add_id(QuicConnection *connection, const ngtcp2_cid *id) {
    uint64_t key = connection_id_key(id->data);
    ARRAY_PUSH(connection->ids, key);
    id_map_set(&connection->endpoint->places, key, (uint32_t)connection->place);
}

static int on_new_id(ngtcp2_conn *ngtcp2, ngtcp2_cid *id, uint8_t *reset_token, size_t size_bytes,
                     void *connection) {
    (void)ngtcp2;
    id->datalen = size_bytes;
    random_secret(id->data, size_bytes);
    random_secret(reset_token, NGTCP2_STATELESS_RESET_TOKENLEN);
    add_id(connection, id);
    return 0;
}

static int on_retired_id(ngtcp2_conn *ngtcp2, const ngtcp2_cid *id, void *data) {
    (void)ngtcp2;
    QuicConnection *connection = data;
    for (size_t i = connection->ids.count; i-- > 0;) {
        if (connection->ids.items[i] != connection_id_key(id->data)) continue;
        id_map_remove(&connection->endpoint->places, connection->ids.items[i]);
        ARRAY_SWAP_REMOVE(connection->ids, i);
    }
    return 0;
}

static void fill_randomly(uint8_t *bytes, size_t size_bytes, const ngtcp2_rand_ctx *context) {
    (void)context;
    random_secret(bytes, size_bytes);
}

static ngtcp2_callbacks make_callbacks(void) {
    ngtcp2_callbacks callbacks = {
        .recv_client_initial = ngtcp2_crypto_recv_client_initial_cb,
        .encrypt = ngtcp2_crypto_encrypt_cb,
        .decrypt = ngtcp2_crypto_decrypt_cb,
        .hp_mask = ngtcp2_crypto_hp_mask_cb,
        .update_key = ngtcp2_crypto_update_key_cb,
        .delete_crypto_aead_ctx = ngtcp2_crypto_delete_crypto_aead_ctx_cb,
        .delete_crypto_cipher_ctx = ngtcp2_crypto_delete_crypto_cipher_ctx_cb,
        .get_path_challenge_data = ngtcp2_crypto_get_path_challenge_data_cb,
        .version_negotiation = ngtcp2_crypto_version_negotiation_cb,
        .rand = fill_randomly,
        .get_new_connection_id = on_new_id,
        .remove_connection_id = on_retired_id,
    };
    receiving_set_callbacks(&callbacks);
    return callbacks;
}

static ngtcp2_settings make_settings(const Arrival *arrival, Micros now) {
    ngtcp2_settings settings;
    ngtcp2_settings_default(&settings);
    settings.initial_ts = to_timestamp(now);
    settings.handshake_timeout = UINT64_MAX; /* The request's deadline covers it. */
    settings.cc_algo = NGTCP2_CC_ALGO_BBR;
    settings.max_tx_udp_payload_size = WINDOW_UNIT_BYTES;
    settings.no_tx_udp_payload_size_shaping = true; /* Our buffer sets a packet's real size. */
    settings.no_pmtud = true;
    settings.token = arrival->header.token;
#if HAS_NGTCP2_1
    settings.tokenlen = arrival->header.tokenlen;
    settings.token_type = NGTCP2_TOKEN_TYPE_RETRY;
#endif
    return settings;
}

static ngtcp2_transport_params make_parameters(const Arrival *arrival) {
    ngtcp2_transport_params parameters;
    ngtcp2_transport_params_default(&parameters);
    parameters.initial_max_streams_bidi = CLIENT_STREAMS;
    parameters.initial_max_streams_uni = CONTROL_STREAMS_MAX;
    parameters.initial_max_stream_data_bidi_remote = STREAM_WINDOW_BYTES;
    parameters.initial_max_stream_data_uni = CONTROL_WINDOW_BYTES;
    parameters.initial_max_data = (uint64_t)CLIENT_STREAMS * STREAM_WINDOW_BYTES;
    parameters.max_datagram_frame_size = DATAGRAM_FRAME_BYTES_MAX;
    parameters.max_udp_payload_size = UDP_PAYLOAD_BYTES_MAX;
    parameters.max_idle_timeout = to_timestamp(IDLE_TIMEOUT);
    parameters.max_ack_delay = to_timestamp(ACK_WAIT + TIMER_SLACK);
    parameters.original_dcid = arrival->original_id;
    parameters.retry_scid = arrival->header.dcid;
    parameters.retry_scid_present = true;
#if HAS_NGTCP2_1
    parameters.original_dcid_present = true;
#endif
    return parameters;
}

static ngtcp2_conn *ngtcp2_of(ngtcp2_crypto_conn_ref *reference) {
    return ((QuicConnection *)reference->user_data)->ngtcp2;
}

/* These fail only when memory runs out. */
static void start_tls(QuicConnection *connection) {
    const gnutls_datum_t protocol = {(uint8_t[]){'h', '3'}, 2};
    if (gnutls_init(&connection->tls, GNUTLS_SERVER | GNUTLS_NO_TICKETS) ||
        gnutls_priority_set(connection->tls, connection->credentials->ciphers) ||
        ngtcp2_crypto_gnutls_configure_server_session(connection->tls) ||
        gnutls_credentials_set(connection->tls, GNUTLS_CRD_CERTIFICATE,
                               connection->credentials->certificate) ||
        gnutls_alpn_set_protocols(connection->tls, &protocol, 1, GNUTLS_ALPN_MANDATORY))
        abort();
    connection->reference = (ngtcp2_crypto_conn_ref){ngtcp2_of, connection};
    gnutls_session_set_ptr(connection->tls, &connection->reference);
    ngtcp2_conn_set_tls_native_handle(connection->ngtcp2, connection->tls);
}

QuicConnection *connection_create(QuicEndpoint *endpoint, Arrival *arrival,
                                  Credentials *credentials, Micros now) {
    QuicConnection *connection = NEW(QuicConnection);
    *connection = (QuicConnection){.endpoint = endpoint,
                                   .place = endpoint->connections.count,
                                   .credentials = credentials_hold(credentials),
                                   .ip = address_from_socket(&arrival->path.remote).ip,
                                   .request_deadline = now + endpoint->options.request_timeout};
    for (size_t i = 0; i < SEND_STREAM_COUNT; i++) connection->streams[i].id = NO_STREAM;
    ARRAY_PUSH(endpoint->connections, (ScheduledConnection){connection, now});
    endpoint->pending_count++;

    /* The id that the client was told to retry with is ours, and serves as the first. */
    const ngtcp2_pkt_hd *header = &arrival->header;
    add_id(connection, &header->dcid);
    ngtcp2_path path = path_view(&arrival->path);
    ngtcp2_callbacks callbacks = make_callbacks();
    ngtcp2_settings settings = make_settings(arrival, now);
    ngtcp2_transport_params parameters = make_parameters(arrival);
    if (ngtcp2_conn_server_new(&connection->ngtcp2, &header->scid, &header->dcid, &path,
                               header->version, &callbacks, &settings, &parameters, NULL,
                               connection))
        abort();
    start_tls(connection);
    return connection;
}

static void leave_endpoint(QuicConnection *connection) {
    QuicEndpoint *endpoint = connection->endpoint;
    QuicConnection *last = endpoint->connections.items[endpoint->connections.count - 1].connection;
    last->place = connection->place;
    for (size_t i = 0; i < last->ids.count; i++)
        id_map_set(&endpoint->places, last->ids.items[i], (uint32_t)last->place);
    for (size_t i = 0; i < connection->ids.count; i++)
        id_map_remove(&endpoint->places, connection->ids.items[i]);
    ARRAY_SWAP_REMOVE(endpoint->connections, connection->place);
    endpoint->pending_count -= !connection->has_session;
}

void connection_destroy(QuicConnection *connection) {
    ngtcp2_conn_del(connection->ngtcp2);
    gnutls_deinit(connection->tls);
    credentials_release(connection->credentials);
    leave_endpoint(connection);
    claim_release(&connection->socket);
    for (size_t i = 0; i < CLIENT_STREAMS; i++) buffer_free(&connection->heads[i]);
    for (size_t i = 0; i < SEND_STREAM_COUNT; i++) send_stream_free(&connection->streams[i]);
    queue_free(&connection->datagrams);
    free(connection->ids.items);
    free(connection);
}

void connection_fail(QuicConnection *connection, int error) {
    if (connection->is_closing) return;
    connection->is_closing = true;
    connection->error = error;
    connection->endpoint->connections.items[connection->place].update_at = LONG_AGO;
}

void quic_close(QuicConnection *connection) {
    connection->owner = NULL;
    connection_fail(connection, 0);
}
