/* Who may not play. Times here are on the wall clock, since a ban outlives the process. */
#pragma once

#include "server/accounts/account.h"
#include "server/store/backend.h"
#include "support/client_ip.h"
#include "support/clock.h"

#include <freshet/game.h>

enum {
    BANS_MAX = 10000,
    BAN_SUBJECT_BYTES_MAX = ACCOUNT_BYTES_MAX,
    BAN_REASON_BYTES_MAX = 200
};

typedef enum BanKind {
    BAN_NAME,    /* Whoever shows this name, or one that looks like it. */
    BAN_ACCOUNT, /* As freshet_player_account gives it, under any name. */
    BAN_ADDRESS, /* An IPv4 address, or an IPv6 address's /64. */
    BAN_KINDS
} BanKind;

typedef struct Ban {
    BanKind kind;
    char subject[BAN_SUBJECT_BYTES_MAX + 1]; /* In its normal form. */
    NameKey key; /* Of a name, or of an unsaved guest's, whose next visit has another account. */
    char reason[BAN_REASON_BYTES_MAX + 1];
    Micros expires_at; /* NEVER, or since 1970. */
} Ban;

typedef ARRAY(Ban) Bans;

typedef struct BanOrder {
    BanKind kind;
    const char *subject;
    const char *reason; /* May be NULL. */
    Micros duration;    /* 0 is for good. */
} BanOrder;

/* "name", "account" or "address". */
const char *ban_kind_name(BanKind kind);
bool ban_kind_parse(const char *name, BanKind *kind);

/* Replaces any ban of the same subject, and removes the players who match. `kicked` may be NULL. */
bool bans_add(FreshetServer *host, const BanOrder *order, size_t *kicked, Failure *failure);

/* False if there is no such ban. */
bool bans_remove(FreshetServer *host, BanKind kind, const char *subject, Failure *failure);

/* Takes a stored ban, at start-up. The context is the host. */
RecordVisitor bans_restore;

/* Takes a ban that another zone has stored, or with no value has lifted. */
void bans_follow(FreshetServer *host, const char *key, Bytes value);

/* Those in force, until the next call that adds, removes or lists. */
const Bans *bans_list(FreshetServer *host);

/* A ban in force on any of the three, or NULL. The name and the account may be NULL. */
const Ban *bans_match(const FreshetServer *host, ClientIp ip, const char *name,
                      const char *account);
