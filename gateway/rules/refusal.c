#include "gateway/rules/refusal.h"

#include "protocol/message.h"
#include "support/log.h"

const RefusalWords REFUSALS[REFUSAL_COUNT] = {
    [REFUSAL_SOCKETS] = {"sockets", CODE_LIMIT, "Too many connections from your address"},
    [REFUSAL_CONNECTION_RATE] = {"connection_rate", CODE_LIMIT, "Your address connects too often"},
    [REFUSAL_HANDSHAKES] = {"handshakes", CODE_LIMIT, "Too many QUIC handshakes at once"},
    [REFUSAL_SLOW_REQUEST] = {"slow_request", CODE_LIMIT, "The request took too long to arrive"},
    [REFUSAL_ORIGIN] = {"origin", CODE_LIMIT,
                        "This page's origin is not in the gateway's --allow-origin"},
    [REFUSAL_PLAINTEXT] = {"plaintext", CODE_UNTRUSTED,
                           "Logins over the internet need https. The gateway lacks "
                           "--cert, --trusted-proxy or --allow-plaintext"},
    [REFUSAL_BROWSERS] = {"browsers", CODE_LIMIT, "Too many players from your address"},
    [REFUSAL_FULL] = {"full", CODE_FULL, "The server is full"},
    [REFUSAL_FRAME_SIZE] = {"frame_size", CODE_LIMIT, "A frame was far too large"},
    [REFUSAL_FRAME_RATE] = {"frame_rate", CODE_LIMIT, "Too many frames a second"},
    [REFUSAL_UNREAD] = {"unread", CODE_LIMIT, "Too many messages went unread"},
};

void refusals_note(Refusals *refusals, Refusal refusal, Ip ip) {
    refusals->counts[refusal]++;
    /* Browsers open spare connections that they never use, and try a handshake again by
     * themselves, so those two are no news. */
    bool is_usual = refusal == REFUSAL_SLOW_REQUEST || refusal == REFUSAL_HANDSHAKES;
    log_line(is_usual ? LOG_LEVEL_DEBUG : LOG_LEVEL_INFO, "refused %s: %s", ip_text(ip).text,
             REFUSALS[refusal].text);
}
