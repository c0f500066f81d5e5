/* A message is a msgpack list of records, and a record is a list that starts with its type.
 * Releases meet during an upgrade, so readers skip unknown types and further items. */
#include "server/matches/internal.h"

#include "protocol/message.h"
#include "protocol/values/value.h"
#include "server/accounts/accounts.h"

#include <string.h>

enum {
    BATCH_BYTES = 16 << 10,
    NEIGHBOURS_MAX = 4096,
    MSGPACK_ARRAY_32 = 0xDD
};

typedef enum RecordType {
    RECORD_SENDER,     /* started at, is draining; always the first */
    RECORD_WAITER,     /* account, serial, state, ms waited, ms since heard of, wish, seat or nil */
    RECORD_WITHDRAWAL, /* account */
    RECORD_DECISION,   /* account, owner, serial, refusal, seat */
    RECORD_MATCH       /* code, is running, is held, mode, rating, seats, spectators */
} RecordType;

typedef enum WaiterState {
    WAITER_RESTING,
    WAITER_READY,
    WAITER_IN_TRANSIT
} WaiterState;

/* ---- Telling ---- */

#define WHOLE(number) freshet_int((int64_t)(number))
#define MODE_VALUE(mode)                                                                           \
    FRESHET_LIST_OF(freshet_string((mode).name), WHOLE((mode).size), WHOLE((mode).teams),          \
                    WHOLE((mode).drop_in), WHOLE((mode).spectators_max), WHOLE((mode).width),      \
                    WHOLE((mode).height), freshet_number((mode).rating_range),                     \
                    freshet_number((mode).rating_range_per_second))
#define SEAT_VALUE(code, host, seat)                                                               \
    FRESHET_LIST_OF(freshet_string((code).text), WHOLE(host), WHOLE(seat))
#define TELL(matches, type, ...)                                                                   \
    (has_listeners(matches) ? tell(matches, FRESHET_LIST_OF(WHOLE(type), __VA_ARGS__)) : (void)0)

static bool has_listeners(const Matches *matches) {
    return matches->sim->zone && matches->sim->zone->members.count > 1;
}

static void append(Matches *matches, FreshetValue record) {
    Bytes packed = value_pack(&matches->record, record, STRUCTS_AS_ARRAYS);
    buffer_append(&matches->outgoing, packed.data, packed.size);
    matches->outgoing_count++;
}

void gossip_greet(Matches *matches) {
    if (matches->outgoing_count || !has_listeners(matches)) return;
    const uint8_t heading[5] = {MSGPACK_ARRAY_32}; /* gossip_send fills in the count. */
    buffer_append(&matches->outgoing, heading, sizeof heading);
    matches->has_told_of_drain = matches->sim->draining;
    append(matches, FRESHET_LIST_OF(WHOLE(RECORD_SENDER), WHOLE(matches->started_at),
                                    WHOLE(matches->sim->draining)));
}

static void tell(Matches *matches, FreshetValue record) {
    gossip_greet(matches);
    append(matches, record);
}

void gossip_send(Matches *matches) {
    Zone *zone = matches->sim->zone;
    if (!matches->outgoing_count) return;
    for (int i = 0; i < 4; i++)
        matches->outgoing.data[4 - i] = (uint8_t)(matches->outgoing_count >> 8 * i);
    zone->tell_members(zone, buffer_bytes(&matches->outgoing));
    matches->outgoing.size = matches->outgoing_count = 0;
}

void gossip_send_if_full(Matches *matches) {
    if (matches->outgoing.size >= BATCH_BYTES) gossip_send(matches);
}

void gossip_waiter(Matches *matches, const Waiter *waiter) {
    const Wish *wish = &waiter->wish;
    const Match *match = waiter->match;
    Micros now = matches_now(matches);
    WaiterState state = waiter->is_in_transit ? WAITER_IN_TRANSIT
                        : waiter->party       ? WAITER_READY
                                              : WAITER_RESTING;
    TELL(matches, RECORD_WAITER, freshet_string(waiter->account), WHOLE(waiter->serial),
         WHOLE(state), WHOLE(MIN((now - waiter->since) / MILLIS(1), UINT32_MAX)),
         WHOLE(waiter->player ? 0 : (now - waiter->heard_at) / MILLIS(1)),
         FRESHET_LIST_OF(MODE_VALUE(wish->mode), freshet_string(wish->code.text),
                         WHOLE(wish->is_spectator), WHOLE(wish->is_from_login),
                         freshet_number(wish->rating), freshet_string(wish->party),
                         WHOLE(wish->party_size)),
         match ? SEAT_VALUE(match->code, match->host, waiter->seat) : freshet_none());
}

void gossip_withdrawal(Matches *matches, const char *account) {
    TELL(matches, RECORD_WITHDRAWAL, freshet_string(account));
}

void gossip_decision(Matches *matches, const Waiter *waiter, const Decision *decision) {
    TELL(matches, RECORD_DECISION, freshet_string(waiter->account), WHOLE(waiter->owner),
         WHOLE(waiter->serial), WHOLE(decision->refusal),
         SEAT_VALUE(decision->code, decision->host, decision->seat));
}

void gossip_match(Matches *matches, const Match *match) {
    TELL(matches, RECORD_MATCH, freshet_string(match->code.text), WHOLE(match->is_running),
         WHOLE(match->is_held), MODE_VALUE(match->mode), freshet_number(match->rating),
         freshet_bytes(match->taken.bits, (match->mode.size + 7) / 8),
         WHOLE(match->spectator_count));
}

/* ---- Hearing ---- */

static bool take_flag(Items *items) {
    return take_uint(items, 1);
}

static void take_code(Items *items, Code *code) {
    if (!code_parse(take_string(items), code)) items->failed = true;
}

static FreshetMode take_mode(Items *outer) {
    Items items = items_of(take_value(outer));
    FreshetMode mode = {.name = take_string(&items)};
    mode.size = take_u32(&items);
    mode.teams = take_u32(&items);
    mode.drop_in = take_flag(&items);
    mode.spectators_max = take_u32(&items);
    mode.width = take_u32(&items);
    mode.height = take_u32(&items);
    mode.rating_range = value_number(take_value(&items));
    mode.rating_range_per_second = value_number(take_value(&items));
    outer->failed |= items.failed;
    return mode;
}

static bool read_wish(FreshetValue value, Wish *wish) {
    Items items = items_of(value);
    FreshetMatchRequest request = {.mode = take_mode(&items)};
    Code code;
    take_code(&items, &code);
    request.spectator = take_flag(&items);
    bool is_from_login = take_flag(&items);
    request.rating = value_number(take_value(&items));
    request.party = take_string(&items);
    request.party_size = take_u32(&items);
    if (items.failed || !wish_read(&request, wish, &(Failure){0})) return false;
    wish->code = code;
    wish->is_from_login = is_from_login;
    return *code.text || !wish->is_spectator;
}

static bool read_seat(FreshetValue value, Decision *decision) {
    Items items = items_of(value);
    take_code(&items, &decision->code);
    decision->host = take_uint(&items, INSTANCE_ID_MAX);
    decision->seat = (uint32_t)take_uint(&items, SPECTATOR_SEAT);
    return !items.failed && *decision->code.text;
}

static void hear_waiter(Matches *matches, InstanceId from, Items items) {
    Board *board = &matches->board;
    Micros now = matches_now(matches);
    const char *account = take_string(&items);
    uint32_t serial = take_u32(&items);
    WaiterState state = (WaiterState)take_uint(&items, WAITER_IN_TRANSIT);
    Micros since = now - MILLIS(take_u32(&items)), silence = MILLIS(take_u32(&items));
    Wish wish;
    if (!read_wish(take_value(&items), &wish) || items.failed) return;
    Waiter *waiter = board_waiter(board, account);
    const Player *player = accounts_player_with(matches->sim->accounts, account);
    if (player && !player->waiter && state == WAITER_IN_TRANSIT)
        gossip_withdrawal(matches, account);
    /* What the matchmaker repeats for a dead instance is no news to those who know of it. */
    if (player || (waiter && (waiter->player || silence > SILENCE_MAX))) return;
    if (!waiter || waiter->owner != from || waiter->serial != serial) {
        waiter = waiter_create(account, &wish, since);
        waiter->owner = from;
        waiter->serial = serial;
        board_post(board, waiter);
    }
    waiter->heard_at = now - silence;
    waiter->is_in_transit = state == WAITER_IN_TRANSIT;
    Decision decision = {0};
    if (read_seat(take_value(&items), &decision)) {
        decision_apply(matches, waiter, &decision);
        waiter->placed_until = waiter->heard_at + GATHERING_TIMEOUT;
    } else if (!waiter->match) { /* Otherwise the record has crossed a decision. */
        board_set_ready(board, waiter, state == WAITER_READY);
    }
}

static void hear_withdrawal(Matches *matches, InstanceId from, Items items) {
    Waiter *waiter = board_waiter(&matches->board, take_string(&items));
    if (waiter && !waiter->player && (waiter->owner == from || waiter->is_in_transit))
        board_remove(&matches->board, waiter);
}

static void hear_decision(Matches *matches, Items items) {
    Waiter *waiter = board_waiter(&matches->board, take_string(&items));
    InstanceId owner = take_uint(&items, INSTANCE_ID_MAX);
    uint32_t serial = take_u32(&items);
    Decision decision = {(MatchRefusal)take_uint(&items, MATCH_REFUSAL_COUNT - 1)};
    bool has_seat = read_seat(take_value(&items), &decision);
    if (!items.failed && (has_seat || decision.refusal) && waiter && waiter->owner == owner &&
        waiter->serial == serial && !(waiter->player && waiter->match))
        decision_apply(matches, waiter, &decision);
}

static void hear_match(Matches *matches, InstanceId from, Items items) {
    Code code;
    Mode mode;
    take_code(&items, &code);
    bool is_running = take_flag(&items), is_held = take_flag(&items);
    FreshetMode given = take_mode(&items);
    double rating = value_number(take_value(&items));
    Bytes taken = take_bytes(&items);
    uint32_t spectator_count = take_u32(&items);
    if (items.failed || !*code.text || !mode_read(&given, &mode, &(Failure){0}) ||
        taken.size != (mode.size + 7) / 8)
        return;
    Match *match = board_match(&matches->board, &code, from, &mode);
    match->mode = mode;
    match->rating = rating;
    match->is_running = true;
    match->is_held = is_held;
    match->heard_at = matches_now(matches);
    match->spectator_count = spectator_count;
    match->taken = (SeatSet){0};
    memcpy(match->taken.bits, taken.data, taken.size);
    match->player_count = 0;
    for (uint32_t seat = 0; seat < mode.size; seat++)
        match->player_count += seats_have(&match->taken, seat);
    if (!is_running) board_end_match(&matches->board, match);
}

static void hear_sender(Matches *matches, InstanceId from, Items items) {
    Neighbour heard = {from, (Micros)take_uint(&items, INT64_MAX), matches_now(matches)};
    heard.is_draining = take_flag(&items);
    Neighbour *known = neighbour_with_id(matches, from);
    if (items.failed) return;
    if (known)
        *known = heard;
    else if (matches->neighbours.count < NEIGHBOURS_MAX)
        ARRAY_PUSH(matches->neighbours, heard);
}

void matches_hear(Simulation *sim, InstanceId from, Bytes message) {
    Matches *matches = sim->matches;
    FreshetValue records;
    if (!game_has_matches(sim->game) || from == matches->own ||
        !value_unpack(&matches->decoder, message, &records, &(Failure){0}))
        return;
    for (Items all = items_of(records); all.left;) {
        Items items = items_of(take_value(&all));
        switch (take_u32(&items)) {
        case RECORD_SENDER: hear_sender(matches, from, items); break;
        case RECORD_WAITER: hear_waiter(matches, from, items); break;
        case RECORD_WITHDRAWAL: hear_withdrawal(matches, from, items); break;
        case RECORD_DECISION: hear_decision(matches, items); break;
        case RECORD_MATCH: hear_match(matches, from, items); break;
        default: break;
        }
    }
}
