/* A message is a msgpack array: its type, then its items. docs/protocol.md lists them. */
#pragma once

#include "protocol/bounds.h"
#include "protocol/values/pack.h"

typedef enum MessageType {
    MESSAGE_CHALLENGE,
    MESSAGE_ECHO,
    MESSAGE_SCHEMA,
    MESSAGE_WATCH,
    MESSAGE_LOGIN,
    MESSAGE_WELCOME,
    MESSAGE_REFUSED,
    MESSAGE_WORLD,
    MESSAGE_COMMAND,
    MESSAGE_EVENT,
    MESSAGE_BLOB,
    MESSAGE_ERROR,
    MESSAGE_SIGHT,
    MESSAGE_INPUT,
    MESSAGE_LEAVE,
    MESSAGE_CLOSE,
    MESSAGE_SYNC,
    MESSAGE_ACK,
    MESSAGE_ANNOUNCEMENT,
    MESSAGE_TLS,
    MESSAGE_FORWARDED,
    MESSAGE_TRANSFER,
    MESSAGE_PROBE,
    MESSAGE_ANSWER,
    MESSAGE_UNKNOWN
} MessageType;

/* Why a login was refused or a connection closed. */
#define CODE_NAME "name"
#define CODE_ARGS "args"
#define CODE_TOKEN "token"
#define CODE_STORAGE "storage"
#define CODE_GAME "game"
#define CODE_VERSION "version"
#define CODE_LEFT "left"
#define CODE_FULL "full"
#define CODE_KICKED "kicked"
#define CODE_BANNED "banned"
#define CODE_STOPPING "stopping"
#define CODE_REPLACED "replaced"
#define CODE_MOVED "moved"
#define CODE_LIMIT "limit"
#define CODE_PROTOCOL "protocol"
#define CODE_UNTRUSTED "untrusted"
#define CODE_LOST "lost"
#define CODE_UNREACHABLE "unreachable"

/* Of an error: what was waiting for the player has been dropped. */
#define CODE_RESET "reset"

/* Why a call failed, beside the codes above. */
#define CODE_REJECTED "rejected"
#define CODE_UNANSWERED "unanswered"
#define CODE_UNDONE "undone"
#define CODE_TIMEOUT "timeout"

#define TEXT_NAME_REFUSED "Cannot login. Try another name"

/* Takes the items of a list one by one. A missing or wrong item gives a harmless zero and sets
 * `failed` for good, so a reader checks once, at the end. */
typedef struct Items {
    const FreshetValue *next;
    size_t left;
    bool failed;
} Items;

Items items_of(FreshetValue list);
FreshetValue take_value(Items *items); /* None after the last, which is not a failure. */
uint64_t take_uint(Items *items, uint64_t max);
uint32_t take_u32(Items *items);
const char *take_string(Items *items);
Bytes take_bytes(Items *items);

typedef struct Message {
    MessageType type;
    Items items;
} Message;

/* The type, without decoding, if the message starts in the shortest way, as ours all do. */
MessageType message_peek(Bytes bytes);

/* The message lasts until the decoder is used again, and while `bytes` do. After a failure, its
 * type is still set if that much could be read. */
bool message_decode(Decoder *decoder, Bytes bytes, Message *message, Failure *failure);

/* Replaces the contents of `out`, and returns them. `items` is a list, or none. */
Bytes message_encode(Buffer *out, MessageType type, FreshetValue items, StructForm form);

/* For messages of a fixed shape. The second form keeps the names of a struct's members. */
#define MESSAGE(out, type, ...)                                                                    \
    message_encode(out, type, FRESHET_LIST_OF(__VA_ARGS__), STRUCTS_AS_ARRAYS)
#define MESSAGE_WITH_MAP(out, type, ...)                                                           \
    message_encode(out, type, FRESHET_LIST_OF(FRESHET_STRUCT_OF(__VA_ARGS__)), STRUCTS_AS_MAPS)

const char *message_name(MessageType type);

/* The client message that a text command's op stands for: MESSAGE_COMMAND for a game's own. */
MessageType message_for_op(const char *op);
