/* The player's side of a game: the connection, and what has been said and is being typed. Nothing
 * here draws or reads a device. */
#pragma once

#include "native-client/program/window/play/chat.h"
#include "native-client/program/window/play/editor.h"
#include "native-client/program/window/play/traffic.h"
#include "support/failure.h"

/* Where typing goes. */
typedef enum Focus {
    FOCUS_WORLD,
    FOCUS_NAME,
    FOCUS_CHAT
} Focus;

typedef enum LinkState {
    LINK_DOWN,
    LINK_STALE, /* It has gone silent, and is not yet given up. */
    LINK_UP
} LinkState;

typedef struct Play {
    const FreshetClientOptions *options;
    FreshetClient *client;
    bool reached_server; /* At least once. */
    bool joining;        /* A login awaits its answer. */
    Focus focus;
    Editor name, message;
    Editor composition; /* What an input method is still putting together. */
    Failure refusal;    /* Of the last login. */
    Failure trouble;    /* Why the connection last broke. */
    Chat chat;
    Chat spoken;         /* The player's own lines. */
    size_t unconfirmed;  /* How many of the newest of them the server may not have. */
    bool started_afresh; /* From a reset until its welcome. */
    Traffic traffic;
} Play;

void play_start(Play *play, const FreshetClientOptions *options);

/* Says goodbye, which may take a moment. */
void play_stop(Play *play);

void play_update(Play *play, Micros now);

LinkState play_link(const Play *play);

/* The focused line, or NULL. */
Editor *play_editor(Play *play);
void play_type(Play *play, const char *utf8);
void play_compose(Play *play, const char *utf8);

/* What Enter and Escape do. */
void play_confirm(Play *play, Micros now);
void play_cancel(Play *play);
