/* A name may hold spaces, so "/w Ann Lee hello" may be for Ann or for Ann Lee. The sender's zone
 * asks every instance, and the longest name wins:
 *
 *     find ──▶ every instance        found ──▶ back, with the longest name that is there
 *     whisper ──▶ that player        heard ──▶ back, and on to the sender as an echo
 *
 * Each message is a list of a name, a text and the whisper's id. Every whisper ends in an echo or
 * in a notice to its sender. */
#include "zones.h"

#include <stdio.h>
#include <string.h>

enum {
    INTERVAL_TICKS = FRESHET_TICKS_PER_SECOND / 2, /* Each one goes to every zone. */
    AT_ONCE = 5,
    TIMEOUT_SECONDS = 1
};

static const char USAGE[] = "To whisper, type /w NAME TEXT";
static const char UNHEARD[] = "Nobody of that name heard it";

typedef struct Note {
    const char *name, *text;
    int64_t id;
} Note;

/* A message that cannot be sent is like one that is lost: the whisper's timeout reports it. */
static void publish(FreshetServer *server, FreshetMessage message, Note note) {
    message.value =
        FRESHET_LIST_OF(freshet_string(note.name), freshet_string(note.text), freshet_int(note.id));
    freshet_publish(server, &message);
}

static void reply(FreshetServer *server, const FreshetMessage *to, const char *topic, Note note) {
    publish(server,
            (FreshetMessage){.topic = topic, .zone = to->from_zone, .instance = to->from_instance},
            note);
}

/* The player may be in any zone by now. */
static void tell(FreshetServer *server, const char *name, const char *from, const char *text) {
    FreshetPlayer player = freshet_player_named(server, name);
    if (player.id)
        far_chat_tell(player, from, text);
    else
        publish(server, (FreshetMessage){.topic = "tell", .player_name = name},
                (Note){from, text, 0});
}

/* ---- In the sender's zone ---- */

static Whisper *slot_for(FreshetServer *server, int64_t id) {
    Zone *zone = freshet_server_data(server);
    return &zone->whispers[(uint64_t)id % WHISPERS_MAX];
}

static void finish(FreshetServer *server, Whisper *whisper, const char *from, const char *text) {
    tell(server, whisper->from, from, text);
    freshet_timer_cancel(whisper->timeout);
    whisper->id = 0;
}

static void time_out(FreshetWorld world, const FreshetTimerOptions *timer) {
    Whisper *whisper = timer->data;
    /* The silent zone may hold a longer name, and a guess could tell a secret to a stranger. */
    finish(world.server, whisper, "Whisper",
           whisper->answers_due ? "Not sent, since a zone does not answer. Try /w \"NAME\" TEXT"
                                : UNHEARD);
}

static void ask(FreshetServer *server, Whisper *whisper, FreshetMessage message, const char *text) {
    freshet_timer_cancel(whisper->timeout);
    whisper->timeout = freshet_timer_start(
        freshet_home(server),
        &(FreshetTimerOptions){.after_seconds = TIMEOUT_SECONDS, .run = time_out, .data = whisper});
    publish(server, message, (Note){whisper->from, text, whisper->id});
}

static bool charge(Traveller *traveller, uint64_t tick) {
    if (traveller->whispers_paid_tick < tick) traveller->whispers_paid_tick = tick;
    if ((traveller->whispers_paid_tick - tick) / INTERVAL_TICKS >= AT_ONCE) return false;
    traveller->whispers_paid_tick += INTERVAL_TICKS;
    return true;
}

/* Returns NULL after rejecting the command. */
static Whisper *begin(FreshetPlayer player, const char *text) {
    Zone *zone = freshet_server_data(player.server);
    int64_t id = ++zone->last_whisper_id;
    Whisper *whisper = slot_for(player.server, id);
    const char *refusal = NULL;
    if (!*text)
        refusal = USAGE;
    else if (whisper->id)
        refusal = "Too many whispers are on their way; try again";
    else if (!charge(freshet_player_data(player), freshet_tick(player.server)))
        refusal = "Two whispers a second is the limit";
    if (refusal) {
        freshet_reject(player, refusal);
        return NULL;
    }
    if (!chat_limit_charge(player, strlen(text))) return NULL;
    *whisper = (Whisper){.id = id};
    snprintf(whisper->from, sizeof whisper->from, "%s", freshet_player_name(player));
    return whisper;
}

static void deliver(FreshetServer *server, Whisper *whisper, const char *to, size_t to_bytes,
                    const char *text) {
    char name[CHAT_BYTES_MAX + 1];
    snprintf(name, sizeof name, "%.*s", (int)to_bytes, to);
    ask(server, whisper, (FreshetMessage){.topic = "whisper", .player_name = name}, text);
}

static const char *after_spaces(const char *text) {
    return text + strspn(text, " ");
}

void whispers_send(FreshetPlayer player, FreshetValue to_and_text) {
    FreshetValue to = freshet_member(to_and_text, "to");
    const char *text = freshet_member(to_and_text, "text").as.string;
    Whisper *whisper = begin(player, text);
    if (whisper) deliver(player.server, whisper, to.as.string, to.length, text);
}

void whispers_send_line(FreshetPlayer player, const char *line) {
    const char *closing_quote = *line == '"' ? strstr(line + 1, "\" ") : NULL;
    const char *text = closing_quote ? after_spaces(closing_quote + 1) : line;
    Whisper *whisper = begin(player, text);
    if (!whisper) return;
    if (closing_quote) {
        deliver(player.server, whisper, line + 1, (size_t)(closing_quote - line - 1), text);
        return;
    }
    snprintf(whisper->line, sizeof whisper->line, "%s", line);
    whisper->answers_due = freshet_instance_count(player.server);
    ask(player.server, whisper, (FreshetMessage){.topic = "find"}, line);
}

static bool is_listed(FreshetServer *server, const FreshetMessage *message) {
    for (size_t i = 0; i < freshet_instance_count(server); i++) {
        const FreshetInstance *instance = freshet_instance_at(server, i);
        if (!strcmp(instance->zone, message->from_zone) &&
            !strcmp(instance->name, message->from_instance))
            return true;
    }
    return false;
}

static void on_found(FreshetServer *server, const FreshetMessage *message, Whisper *whisper,
                     const char *name) {
    size_t name_bytes = strlen(name);
    if (!whisper->answers_due || strncmp(whisper->line, name, name_bytes) != 0) return;
    if (name_bytes > whisper->name_bytes) whisper->name_bytes = name_bytes;
    /* An instance that has only just started answers too, but was not counted. */
    if (!is_listed(server, message) || --whisper->answers_due) return;

    const char *text = after_spaces(whisper->line + whisper->name_bytes);
    if (whisper->name_bytes && *text)
        deliver(server, whisper, whisper->line, whisper->name_bytes, text);
    else
        finish(server, whisper, "Whisper", whisper->name_bytes ? USAGE : UNHEARD);
}

static void on_heard(FreshetServer *server, Whisper *whisper, Note note, bool away) {
    char from[FROM_BYTES_MAX + 1];
    snprintf(from, sizeof from, "(to %s)", note.name);
    finish(server, whisper, from, note.text);
    if (away)
        tell(server, whisper->from, "Whisper", "They are away, and read it only if they resume");
}

/* ---- In any zone ---- */

/* Answers with the longest run of whole words at the start of the line that names a player. */
static void on_find(FreshetServer *server, const FreshetMessage *message, Note note) {
    char name[NAME_BYTES_MAX + 1];
    size_t length = (size_t)snprintf(name, sizeof name, "%s", note.text);
    for (length = length < NAME_BYTES_MAX ? length : NAME_BYTES_MAX; length; length--) {
        name[length] = '\0';
        bool ends_word =
            name[length - 1] != ' ' && (!note.text[length] || note.text[length] == ' ');
        if (ends_word && freshet_player_named(server, name).id) break;
    }
    name[length] = '\0';
    reply(server, message, "found", (Note){name, "", note.id});
}

static void on_whisper(FreshetServer *server, const FreshetMessage *message, Note note) {
    char from[FROM_BYTES_MAX + 1];
    snprintf(from, sizeof from, "%s (whisper)", note.name);
    far_chat_tell(message->player, from, note.text);
    reply(server, message, freshet_player_connected(message->player) ? "heard" : "kept",
          (Note){freshet_player_name(message->player), note.text, note.id});
}

static bool read_note(FreshetValue value, Note *note) {
    if (value.type != FRESHET_LIST || value.length != 3) return false;
    const FreshetValue *items = value.as.items;
    if (items[0].type != FRESHET_STRING || items[1].type != FRESHET_STRING ||
        items[2].type != FRESHET_INT)
        return false;
    *note = (Note){items[0].as.string, items[1].as.string, items[2].as.integer};
    return true;
}

void whispers_on_message(FreshetServer *server, const FreshetMessage *message) {
    Note note;
    if (!read_note(message->value, &note)) return;
    const char *topic = message->topic;
    if (!strcmp(topic, "find")) on_find(server, message, note);
    if (!strcmp(topic, "whisper")) on_whisper(server, message, note);
    if (!strcmp(topic, "tell")) far_chat_tell(message->player, note.name, note.text);

    /* The rest are answers, and one may come after its whisper has timed out. */
    Whisper *whisper = slot_for(server, note.id);
    if (!note.id || whisper->id != note.id) return;
    if (!strcmp(topic, "found")) on_found(server, message, whisper, note.name);
    if (!strcmp(topic, "heard")) on_heard(server, whisper, note, false);
    if (!strcmp(topic, "kept")) on_heard(server, whisper, note, true);
}
