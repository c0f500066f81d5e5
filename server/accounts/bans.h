/* Who may not play. Times here are on the wall clock, since a ban outlives the process. */
#pragma once

#include "server/accounts/identity.h"
#include "server/store/store.h"
#include "support/containers/index.h"
#include "support/ip.h"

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
    size_t position;   /* In the list. */
} Ban;

typedef ARRAY(Ban *) BanList;

typedef struct Bans {
    BanList list;
    Index index; /* Each is under its subject, and under its key if it has one. */
} Bans;

typedef struct BanOrder {
    BanKind kind;
    const char *subject;
    const char *reason; /* May be NULL. */
    Micros duration;    /* 0 is for good. */
} BanOrder;

/* "name", "account" or "address". */
const char *ban_kind_name(BanKind kind);

/* Replaces any ban of the same subject, and removes the players who match. `kicked` may be NULL. */
bool bans_add(Accounts *accounts, const BanOrder *order, size_t *kicked, Failure *failure);

/* False if there is no such ban. */
bool bans_remove(Accounts *accounts, BanKind kind, const char *subject, Failure *failure);

/* Takes a stored ban, at start-up. The context is the Accounts. */
RecordVisitor bans_restore;

/* Takes a ban that another zone has stored, or with no value has lifted. */
void bans_follow(Accounts *accounts, const char *key, Bytes value);

/* Those in force, until the next call that adds, removes or lists. */
const BanList *bans_list(Accounts *accounts);

/* An identity's account may be empty. With no identity, only the address counts. */
bool ban_covers(const Ban *ban, Ip ip, const Identity *identity);

/* A ban in force that covers them, or NULL. */
const Ban *bans_match(const Accounts *accounts, Ip ip, const Identity *identity);

void bans_free(Bans *bans);
