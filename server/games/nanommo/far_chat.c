/* Chat that crosses zones. It reaches clients as ordinary chat, so every one of them shows it. */
#include "zones.h"

#include <stdio.h>
#include <string.h>

enum {
    SHOUT_INTERVAL_TICKS = FRESHET_TICKS_PER_SECOND,       /* Each one goes to every player. */
    WHISPER_INTERVAL_TICKS = FRESHET_TICKS_PER_SECOND / 2, /* And each of these to every zone. */
    WHISPERS_AT_ONCE = 5,
    WHISPER_TIMEOUT_SECONDS = 1
};

void far_chat_tell(FreshetPlayer player, const char *from, const char *text) {
    freshet_send(player, "say", FRESHET_STRUCT_OF(freshet_string(from), freshet_string(text)));
}

static void publish(FreshetServer *server, const char *topic, const char *to, const char *from,
                    const char *text) {
    freshet_publish(server, &(FreshetMessage){.topic = topic,
                                              .player_name = to,
                                              .value = FRESHET_LIST_OF(freshet_string(from),
                                                                       freshet_string(text))});
}

static void shout(FreshetPlayer player, const char *text) {
    Traveller *traveller = freshet_player_data(player);
    if (!*text) return;
    if (freshet_tick(player.server) < traveller->next_shout_tick) {
        freshet_reject(player, "One shout a second is the limit");
        return;
    }
    traveller->next_shout_tick = freshet_tick(player.server) + SHOUT_INTERVAL_TICKS;
    publish(player.server, "shout", NULL, freshet_player_name(player), text);
}

static void report_unheard(FreshetWorld world, const FreshetTimerOptions *timer) {
    (void)world;
    far_chat_tell(timer->player, "Whisper", "Nobody of that name heard it");
}

static bool charge_for_whisper(Traveller *traveller, uint64_t tick) {
    if (traveller->whispers_paid_tick < tick) traveller->whispers_paid_tick = tick;
    if ((traveller->whispers_paid_tick - tick) / WHISPER_INTERVAL_TICKS >= WHISPERS_AT_ONCE)
        return false;
    traveller->whispers_paid_tick += WHISPER_INTERVAL_TICKS;
    return true;
}

static void whisper(FreshetPlayer player, const char *to, const char *text) {
    Traveller *traveller = freshet_player_data(player);
    if (!*text) return;
    if (!charge_for_whisper(traveller, freshet_tick(player.server))) {
        freshet_reject(player, "Two whispers a second is the limit");
        return;
    }
    freshet_timer_cancel(traveller->unheard_whisper);
    traveller->unheard_whisper = freshet_timer_start(
        freshet_player_world(player),
        &(FreshetTimerOptions){
            .after_seconds = WHISPER_TIMEOUT_SECONDS, .run = report_unheard, .player = player});
    publish(player.server, "whisper", to, freshet_player_name(player), text);
}

void far_chat_shout(FreshetPlayer player, FreshetValue text) {
    shout(player, text.as.string);
}

void far_chat_whisper(FreshetPlayer player, FreshetValue line) {
    whisper(player, freshet_member(line, "to").as.string, freshet_member(line, "text").as.string);
}

bool far_chat_take_line(FreshetPlayer player, const char *line) {
    if (!strncmp(line, "/all ", strlen("/all "))) {
        shout(player, line + strlen("/all "));
        return true;
    }
    if (strncmp(line, "/w ", strlen("/w ")) != 0) return false;
    char name[CHAT_BYTES_MAX + 1];
    const char *rest = line + strlen("/w ");
    size_t length = strcspn(rest, " ");
    snprintf(name, sizeof name, "%.*s", (int)length, rest);
    whisper(player, name, rest + length + (rest[length] == ' '));
    return true;
}

static bool is_line(FreshetValue value) {
    return value.type == FRESHET_LIST && value.length == 2 &&
           value.as.items[0].type == FRESHET_STRING && value.as.items[1].type == FRESHET_STRING;
}

void far_chat_on_message(FreshetServer *server, const FreshetMessage *message) {
    if (!is_line(message->value)) return;
    const char *name = message->value.as.items[0].as.string;
    FreshetValue text = message->value.as.items[1];
    char from[FROM_BYTES_MAX + 1];
    if (!strcmp(message->topic, "shout")) {
        snprintf(from, sizeof from, "%s (to all)", name);
        freshet_send_to_world(freshet_home(server), "say",
                              FRESHET_STRUCT_OF(freshet_string(from), text));
    } else if (!strcmp(message->topic, "whisper")) {
        snprintf(from, sizeof from, "%s (whisper)", name);
        far_chat_tell(message->player, from, text.as.string);
        publish(server, "heard", name, freshet_player_name(message->player), text.as.string);
    } else if (!strcmp(message->topic, "heard") && message->player.id) {
        freshet_timer_cancel(((Traveller *)freshet_player_data(message->player))->unheard_whisper);
        snprintf(from, sizeof from, "(to %s)", name);
        far_chat_tell(message->player, from, text.as.string);
    }
}
