/* A message is a msgpack list: its type, its sender, then its items. Releases meet during an
 * upgrade, so numbers are never reused, and readers skip unknown types and further items. */
#pragma once

#include "protocol/values/pack.h"
#include "protocol/values/value.h"
#include "server/store/instance_id.h"

enum {
    BUS_WAITING_BYTES_MAX = 16 << 20 /* Of the game's messages, in each direction. */
};

typedef enum BusMessageType {
    BUS_REPLY,    /* request, reply */
    BUS_LOCATE,   /* request, leased key or nil, resume token or nil, LoginProof */
    BUS_RESERVE,  /* request, ticket, zone, name, secret hash, token, args, note, is saved,
                   * account, has a claim */
    BUS_HANDOVER, /* ticket, the record of an unsaved player */
    BUS_CANCEL,   /* ticket */
    BUS_PUBLISH,  /* topic, value, zone, instance, player, the sender's zone and instance */
    BUS_BAN,      /* key, record; only from the process to itself */
    BUS_REQUEST,  /* the key of a request's record, its order unless the record holds it */
    BUS_MATCHES   /* what matches/gossip.c has to tell */
} BusMessageType;

typedef enum Reply {
    REPLY_NONE, /* None came in time. */
    REPLY_ROOM,
    REPLY_FULL,
    REPLY_REFUSED,
    REPLY_PLAYING, /* The account is connected there. */
    REPLY_WAITING  /* The player is there, for this login to take over. */
} Reply;

#define BUS_MESSAGE(out, type, from, ...)                                                          \
    value_pack(out, FRESHET_LIST_OF(freshet_int(type), freshet_int((int64_t)(from)), __VA_ARGS__), \
               STRUCTS_AS_STORED)
