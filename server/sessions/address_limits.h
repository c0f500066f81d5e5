/* Who may connect and log in, by address. Loopback is exempt unless the operator says otherwise,
 * and behind an authenticated gateway it is each browser's own address that counts. */
#pragma once

#include "protocol/message.h"
#include "support/ip.h"
#include "support/rate_limit.h"

struct Connection;

/* Zero means the default. */
typedef struct AddressLimitOptions {
    uint32_t connections_per_address;
    uint32_t logins_per_minute;
    Micros login_timeout; /* For a connection that has no player. */
    bool limits_loopback;
    const char *gateway_secret;
} AddressLimitOptions;

enum {
    LOGIN_BUCKETS = 4096
};

typedef struct AddressLimits {
    AddressLimitOptions options;
    bool has_warned; /* Of a gateway with another secret. */
    uint64_t bucket_seed;
    RateLimit logins[LOGIN_BUCKETS]; /* By a hash of the address, so that the table is bounded. */
} AddressLimits;

void address_limits_start(AddressLimits *limits, const AddressLimitOptions *options, uint64_t seed);

/* Each of these may close the connection. Those that return bool then return false. */
void address_limits_on_connected(struct Connection *connection);
bool address_limits_on_message(struct Connection *connection, Message *message);
bool address_limits_on_login(struct Connection *connection, bool resumes);
void address_limits_check(struct Connection *connection);
