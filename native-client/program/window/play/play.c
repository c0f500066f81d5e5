#include "native-client/program/window/play/play.h"

#include "native-client/program/window/play/roles.h"
#include "support/numbers.h"

#include <stdio.h>
#include <string.h>

enum {
    NAME_BYTES_MAX = 128, /* 32 code points in any script. */
    GOODBYE_MS = 1000,
    STALE_MS = 2600 /* The server sends something every 2 s, even when nothing happens. */
};

static void connect_as(Play *play, const char *name) {
    FreshetClientOptions options = *play->options;
    options.name = name;
    options.watch = !name;
    options.persistent = true;
    play->client = freshet_client_create(&options);
    play->joining = name;
    play->focus = name ? FOCUS_WORLD : FOCUS_NAME;
}

void play_start(Play *play, const FreshetClientOptions *options) {
    *play = (Play){.options = options};
    if (options->name) editor_type(&play->name, options->name, NAME_BYTES_MAX);
    connect_as(play, options->name);
}

void play_stop(Play *play) {
    FreshetState state = freshet_client_state(play->client);
    if (state == FRESHET_PLAYING || state == FRESHET_TRANSFERRING) {
        freshet_client_leave(play->client);
        Micros deadline = clock_now() + MILLIS(GOODBYE_MS);
        while (freshet_client_state(play->client) != FRESHET_CLOSED && clock_now() < deadline)
            if (!freshet_client_poll(play->client)) freshet_client_wait(play->client, 10);
    }
    freshet_client_destroy(play->client);
}

static bool is_blank(const Editor *editor) {
    return !editor->text[strspn(editor->text, " ")];
}

static const char *chosen_name(const Play *play) {
    return is_blank(&play->name) ? NULL : play->name.text;
}

static void notify(Play *play, const char *text, Micros now) {
    chat_add(&play->chat, "", text, now);
}

static void hear(Play *play, FreshetValue line, Micros now) {
    ChatLine *heard =
        chat_add(&play->chat, line.as.items[0].as.string, line.as.items[1].as.string, now);
    FreshetValue is_private = freshet_member(line, "private");
    heard->is_private = is_private.type == FRESHET_BOOL && is_private.as.boolean;
}

static void report_unsent(Play *play, Micros now) {
    for (; play->unconfirmed; play->unconfirmed--) {
        const ChatLine *line = chat_line(&play->spoken, play->unconfirmed - 1);
        char notice[sizeof "Not sent: " + sizeof line->text];
        snprintf(notice, sizeof notice, "Not sent: %s", line->text);
        notify(play, notice, now);
    }
}

static void tell_of_saving(Play *play, Micros now) {
    bool saved = freshet_client_saved(play->client);
    bool given_name = play->focus == FOCUS_NAME && !chosen_name(play);
    if (play->started_afresh)
        notify(play,
               saved ? "Reconnected." : "Reconnected. You were not saved, so you start afresh.",
               now);
    else if (given_name && !saved)
        notify(play, "You were given a name, and are not saved. Join again to choose one.", now);
}

static void on_welcome(Play *play, const char *name, Micros now) {
    tell_of_saving(play, now);
    play->started_afresh = false;
    play->joining = false;
    play->refusal = (Failure){0};
    play->name = (Editor){0};
    editor_type(&play->name, name, NAME_BYTES_MAX);
    if (play->focus == FOCUS_NAME) play->focus = FOCUS_WORLD;
}

static void on_refused(Play *play, const char *reason) {
    play->joining = play->started_afresh = false;
    play->focus = FOCUS_NAME;
    failure_set(&play->refusal, "%s", reason);
}

static void handle_event(Play *play, const FreshetEvent *event, Micros now) {
    switch (event->type) {
    case FRESHET_EVENT_CONNECTED: play->reached_server = true; break;
    case FRESHET_EVENT_WELCOME: on_welcome(play, event->text, now); break;
    case FRESHET_EVENT_REFUSED: on_refused(play, event->text); break;
    case FRESHET_EVENT_MESSAGE:
        if (roles_is_chat(play->client, event)) hear(play, event->value, now);
        break;
    case FRESHET_EVENT_ANNOUNCEMENT:
    case FRESHET_EVENT_ERROR: notify(play, event->text, now); break;
    case FRESHET_EVENT_RESET:
        if (event->resumed) {
            notify(play, event->text, now);
            break;
        }
        play->started_afresh = true;
        report_unsent(play, now);
        break;
    case FRESHET_EVENT_CLOSED: report_unsent(play, now); /* fall through */
    case FRESHET_EVENT_RECONNECTING:
        play->joining = false;
        failure_set(&play->trouble, "%s", event->text);
        break;
    default: break;
    }
}

void play_update(Play *play, Micros now) {
    for (const FreshetEvent *event; (event = freshet_client_poll(play->client));)
        handle_event(play, event, now);
    const FreshetStats *stats = freshet_client_stats(play->client);
    /* Commands are confirmed in order, so those that wait are the newest. */
    play->unconfirmed = MIN(play->unconfirmed, stats->unconfirmed_commands);
    traffic_observe(&play->traffic, stats, now);
}

LinkState play_link(const Play *play) {
    FreshetState state = freshet_client_state(play->client);
    if (state != FRESHET_CONNECTED && state != FRESHET_PLAYING) return LINK_DOWN;
    return freshet_client_stats(play->client)->silent_ms >= STALE_MS ? LINK_STALE : LINK_UP;
}

Editor *play_editor(Play *play) {
    if (play->focus == FOCUS_WORLD) return NULL;
    return play->focus == FOCUS_NAME ? &play->name : &play->message;
}

void play_type(Play *play, const char *utf8) {
    const FreshetField *say = roles_command(play->client, FRESHET_ROLE_CHAT);
    play->composition = (Editor){0};
    if (play->focus == FOCUS_NAME) editor_type(&play->name, utf8, NAME_BYTES_MAX);
    if (play->focus == FOCUS_CHAT && say) editor_type(&play->message, utf8, say->max_length);
}

void play_compose(Play *play, const char *utf8) {
    play->composition = (Editor){0};
    editor_type(&play->composition, utf8, EDITOR_BYTES_MAX);
}

static void log_in(Play *play) {
    if (play->joining) return;
    play->refusal = (Failure){0};
    play->joining = freshet_client_login(play->client, chosen_name(play),
                                         play->options->join_json) == FRESHET_OK;
    if (!play->joining) on_refused(play, freshet_client_error(play->client));
}

static void speak(Play *play, const FreshetField *say, Micros now) {
    const char *text = play->message.text;
    if (is_blank(&play->message)) {
        play_cancel(play);
    } else if (freshet_client_state(play->client) == FRESHET_RECONNECTING) {
        notify(play, "Not sent: there is no connection. Your line is kept.", now);
    } else if (freshet_client_send(play->client, say->name, freshet_string(text)) != FRESHET_OK) {
        /* The line stays, for another try. */
        notify(play, freshet_client_error(play->client), now);
    } else {
        chat_add(&play->spoken, "", text, now);
        play->unconfirmed = MIN(play->unconfirmed + 1, CHAT_LINES_MAX);
        play_cancel(play);
    }
}

void play_confirm(Play *play, Micros now) {
    const FreshetField *say = roles_command(play->client, FRESHET_ROLE_CHAT);
    if (freshet_client_state(play->client) == FRESHET_CLOSED) {
        freshet_client_destroy(play->client);
        connect_as(play, chosen_name(play));
    } else if (play->focus == FOCUS_NAME) {
        log_in(play);
    } else if (play->focus == FOCUS_CHAT && say) {
        speak(play, say, now);
    } else {
        play->focus = say ? FOCUS_CHAT : FOCUS_WORLD;
    }
}

void play_cancel(Play *play) {
    if (play->focus != FOCUS_CHAT) return;
    play->message = play->composition = (Editor){0};
    play->focus = FOCUS_WORLD;
}
