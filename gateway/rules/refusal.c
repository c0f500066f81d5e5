#include "gateway/rules/refusal.h"

#include "protocol/message.h"
#include "support/log.h"

static const struct {
    const char *label, *text;
} REFUSALS[REFUSAL_COUNT] = {
    [REFUSAL_SOCKETS] = {"sockets", "Too many connections from your address"},
    [REFUSAL_CONNECTION_RATE] = {"connection_rate", "Your address connects too often"},
    [REFUSAL_SLOW_REQUEST] = {"slow_request", "The request took too long to arrive"},
    [REFUSAL_ORIGIN] = {"origin", "This page's origin is not in the gateway's --allow-origin"},
    [REFUSAL_PLAINTEXT] = {"plaintext", "Logins over the internet need https. The gateway lacks "
                                        "--cert, --trusted-proxy or --allow-plaintext"},
    [REFUSAL_BROWSERS] = {"browsers", "Too many players from your address"},
    [REFUSAL_FULL] = {"full", "The server is full"},
    [REFUSAL_FRAME_SIZE] = {"frame_size", "A frame was far too large"},
    [REFUSAL_FRAME_RATE] = {"frame_rate", "Too many frames a second"},
    [REFUSAL_UNREAD] = {"unread", "Too many messages went unread"},
};

const char *refusal_label(Refusal refusal) {
    return REFUSALS[refusal].label;
}

const char *refusal_text(Refusal refusal) {
    return REFUSALS[refusal].text;
}

const char *refusal_code(Refusal refusal) {
    if (refusal == REFUSAL_PLAINTEXT) return CODE_UNTRUSTED;
    return refusal == REFUSAL_FULL ? CODE_FULL : CODE_LIMIT;
}

void refusals_note(Refusals *refusals, Refusal refusal, Ip ip) {
    refusals->counts[refusal]++;
    /* Browsers open spare connections that they never use, so that one is no news. */
    log_line(refusal == REFUSAL_SLOW_REQUEST ? LOG_LEVEL_DEBUG : LOG_LEVEL_INFO, "refused %s: %s",
             ip_text(ip).text, refusal_text(refusal));
}
