/* Chat in a cluster. Whatever crosses zones reaches clients as ordinary chat, so every one of them
 * shows it, with a remark beside the sender's name. */
#include "zones.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    SHOUT_INTERVAL_TICKS = FRESHET_TICKS_PER_SECOND /* Each one goes to every player. */
};

#define CHAT_LINE(from, text, is_private)                                                          \
    FRESHET_STRUCT_OF(freshet_string(from), freshet_string(text), freshet_bool(is_private))

static bool starts_with(const char *text, const char *word) {
    return !strncasecmp(text, word, strlen(word));
}

/* Whether a line from this player would read as a whisper, a shout or a notice. */
static bool passes_for_remark(const char *name) {
    for (const char *bracket = name; (bracket = strchr(bracket, '(')); bracket++) {
        const char *remark = bracket + strspn(bracket, "( ");
        if (starts_with(remark, "whisper") || starts_with(remark, "to ")) return true;
    }
    return !strcasecmp(name, "Whisper") || !strcasecmp(name, "Portal");
}

void far_chat_say(FreshetPlayer player, const char *text) {
    const char *name = freshet_player_name(player);
    char from[FROM_BYTES_MAX + 1];
    snprintf(from, sizeof from, passes_for_remark(name) ? "%s (aloud)" : "%s", name);
    freshet_send_to_viewers(freshet_avatar(player), "say", CHAT_LINE(from, text, false));
}

void far_chat_tell(FreshetPlayer player, const char *from, const char *text) {
    freshet_send(player, "say", CHAT_LINE(from, text, true));
}

void far_chat_shout(FreshetPlayer player, FreshetValue text) {
    Traveller *traveller = freshet_player_data(player);
    const FreshetMessage shout = {
        .topic = "shout",
        .value = FRESHET_LIST_OF(freshet_string(freshet_player_name(player)), text)};
    if (!text.length)
        freshet_reject(player, "To shout, type /all TEXT");
    else if (freshet_tick(player.server) < traveller->next_shout_tick)
        freshet_reject(player, "One shout a second is the limit");
    else if (!chat_limit_charge(player, text.length))
        return;
    else if (!freshet_publish(player.server, &shout))
        freshet_reject(player, "The other zones cannot be reached");
    else
        traveller->next_shout_tick = freshet_tick(player.server) + SHOUT_INTERVAL_TICKS;
}

/* What follows `word` and the spaces after it, or NULL if the command is another. */
static const char *arguments_of(const char *command, const char *word) {
    size_t length = strlen(word);
    if (strcspn(command, " ") != length || strncmp(command, word, length) != 0) return NULL;
    return command + length + strspn(command + length, " ");
}

void far_chat_run(FreshetPlayer player, const char *command) {
    const char *shout = arguments_of(command, "all"), *whisper = arguments_of(command, "w");
    if (shout)
        far_chat_shout(player, freshet_string(shout));
    else if (whisper)
        whispers_send_line(player, whisper);
    else
        freshet_reject(player, "Nothing was said: the commands are /w NAME TEXT and /all TEXT");
}

void far_chat_on_message(FreshetServer *server, const FreshetMessage *message) {
    if (strcmp(message->topic, "shout") != 0) {
        whispers_on_message(server, message);
        return;
    }
    const FreshetValue *items = message->value.as.items;
    if (message->value.type != FRESHET_LIST || message->value.length != 2 ||
        items[0].type != FRESHET_STRING || items[1].type != FRESHET_STRING)
        return;
    char from[FROM_BYTES_MAX + 1];
    snprintf(from, sizeof from, "%s (to all)", items[0].as.string);
    freshet_send_to_world(freshet_home(server), "say", CHAT_LINE(from, items[1].as.string, false));
}
