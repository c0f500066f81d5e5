#include "tests/helpers/scenario.h"

#include "protocol/values/value.h"

#include <string.h>

static const char *keep(Guest *guest, const char *text) {
    return text ? arena_copy(&guest->run->arena, text, strlen(text)) : "";
}

static void track_entity(Guest *guest, const FreshetEvent *event) {
    bool enters = event->type == FRESHET_EVENT_ENTER;
    if (ids_remove(&guest->held, event->entity) == enters)
        cr_assert_fail("seed %llu: entity %llu %s", (unsigned long long)guest->run->options.seed,
                       (unsigned long long)event->entity,
                       enters ? "entered twice" : "had not entered");
    if (event->type != FRESHET_EVENT_LEAVE) ARRAY_PUSH(guest->held, event->entity);
}

static void remember(Guest *guest, const FreshetEvent *event, Micros now) {
    Heard heard = {.type = event->type,
                   .at = now,
                   .tick = event->tick,
                   .entity = event->entity,
                   .changed_fields = event->changed_fields,
                   .name = keep(guest, event->name),
                   .text = keep(guest, event->text)};
    value_assign(&heard.value, event->value);
    ARRAY_PUSH(guest->heard, heard);
    if (event->entity) track_entity(guest, event);
    if (event->type == FRESHET_EVENT_WELCOME) guest->name = heard.text;
}

static Guest *polling;

static void record(TransportEvent *event) {
    if (polling->recording) buffer_append(&polling->recorded, event->bytes.data, event->bytes.size);
}

/* Records are not aligned, so a text can start at any bit. */
bool guest_was_sent(const Guest *guest, const char *text) {
    Buffer shifted = {0};
    for (size_t offset = 0; offset < 8; offset++) {
        BitReader reader = {.bytes = buffer_bytes(&guest->recorded), .position_bits = offset};
        while (guest->recorded.size && bits_left(&reader) >= 8)
            *buffer_extend(&shifted, 1) = (uint8_t)read_bits(&reader, 8);
    }
    bool found = find_bytes(buffer_bytes(&shifted), text_bytes(text));
    buffer_free(&shifted);
    return found;
}

static void poll_client(Station *station, Micros now) {
    Guest *guest = station->data;
    polling = guest;
    if (guest->recording) guest->client->inspect = record;
    for (const FreshetEvent *event; (event = freshet_client_poll(guest->client));) {
        remember(guest, event, now);
        if (guest->on_event) guest->on_event(guest, event);
    }
    if (guest->frame) station->wake_at = station->asleep_until = now + guest->frame;
}

static void observe(Station *station, LinkDirection direction, Bytes datagram) {
    Guest *guest = station->data;
    guest->largest_datagram_bytes = MAX(guest->largest_datagram_bytes, datagram.size);
    if (direction != LINK_DOWN) return;
    guest->datagrams++;
}

Guest *scenario_add(Scenario *run, const FreshetClientOptions *options) {
    Station *station = scenario_add_station(run, options);
    Guest *guest = NEW(Guest);
    *guest = (Guest){.run = run, .station = station, .client = station->client};
    station->data = guest;
    station->run = poll_client;
    station->tap = observe;
    ARRAY_PUSH(run->guests, guest);
    return guest;
}

void guest_set_link(Guest *guest, const LinkOptions *link) {
    LinkOptions timed = *link;
    timed.start = scenario_now(guest->run);
    link_reconfigure(guest->station->link, &timed, timed.start);
}

void guest_cut(Guest *guest, LinkDirection direction) {
    LinkOptions link = guest->run->options.link;
    (direction == LINK_DOWN ? &link.down : &link.up)->loss_percent = 100;
    guest_set_link(guest, &link);
}

void guest_black_out(Guest *guest, Micros duration) {
    LinkOptions link = guest->run->options.link;
    link.blackouts[0].lasts = duration;
    guest_set_link(guest, &link);
}

void guest_quit(Guest *guest) {
    station_quit(guest->station);
    guest->client = NULL;
}

bool guest_is_playing(Guest *guest) {
    return guest->client && freshet_client_state(guest->client) == FRESHET_PLAYING &&
           freshet_client_stats(guest->client)->synced;
}

FreshetPlayer guest_player(const Guest *guest) {
    return freshet_player_named(guest->run->server, guest->name);
}

FreshetEntity guest_avatar(const Guest *guest) {
    return freshet_avatar(guest_player(guest));
}

static void assert_taken(const Guest *guest, FreshetResult result) {
    if (result != FRESHET_OK) cr_assert_fail("%s", freshet_client_error(guest->client));
}

void guest_send(Guest *guest, const char *op, const char *json) {
    assert_taken(guest, freshet_client_send_json(guest->client, op, json));
}

void guest_hold(Guest *guest, double x, double y) {
    assert_taken(guest, freshet_client_hold(guest->client, FRESHET_STRUCT_OF(freshet_number(x),
                                                                             freshet_number(y))));
}

bool guest_sees(const Guest *guest, FreshetEntity entity) {
    return replica_find(&guest->client->session->replica, entity.id);
}

const FreshetEntityState *guest_entity(const Guest *guest, FreshetEntity entity) {
    const FreshetEntityState *state = freshet_client_entity(guest->client, entity.id);
    if (!state) cr_assert_fail("%s lacks entity %llu", guest->name, (unsigned long long)entity.id);
    return state;
}

FreshetValue guest_field(const Guest *guest, FreshetEntity entity, const char *field) {
    const FreshetValue *value = freshet_client_field(guest->client, entity.id, field);
    if (!value) cr_assert_fail("%s lacks the field '%s'", guest->name, field);
    return *value;
}

FreshetPoint guest_draws(const Guest *guest, FreshetEntity entity) {
    return guest_entity(guest, entity)->pose.position;
}

size_t guest_count(const Guest *guest, FreshetEventType type) {
    size_t count = 0;
    for (size_t i = 0; i < guest->heard.count; i++) count += guest->heard.items[i].type == type;
    return count;
}

size_t guest_count_for(const Guest *guest, FreshetEventType type, FreshetEntity entity) {
    size_t count = 0;
    for (size_t i = 0; i < guest->heard.count; i++)
        count += guest->heard.items[i].type == type && guest->heard.items[i].entity == entity.id;
    return count;
}

Heard guest_await(Guest *guest, FreshetEventType type) {
    AWAIT(guest->run, guest_count(guest, type), SECONDS(60));
    size_t newest = guest->heard.count - 1;
    while (guest->heard.items[newest].type != type) newest--;
    return guest->heard.items[newest];
}

void guest_assert_notes(const Guest *guest, size_t count) {
    const Notes *notes = freshet_player_data(guest_player(guest));
    cr_assert(notes, "%s is gone", guest->name);
    assert_int(notes->count, count);
    for (size_t i = 0; i < count; i++) assert_int(notes->numbers[i], i);

    size_t answers = 0;
    for (size_t i = 0; i < guest->heard.count; i++)
        if (!strcmp(guest->heard.items[i].name, "noted"))
            assert_int(guest->heard.items[i].value.as.integer, answers++);
    assert_int(answers, count);
}
