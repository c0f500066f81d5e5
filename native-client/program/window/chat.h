/* The latest lines of chat. Zero is silence. */
#pragma once

#include "support/clock.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    CHAT_LINES_MAX = 32
};

typedef struct ChatLine {
    char from[132];  /* Empty for a notice of our own. */
    uint64_t entity; /* The speaker, in a game that names it by reference. */
    char text[512];
    bool is_private;
    Micros at;
} ChatLine;

typedef struct Chat {
    ChatLine lines[CHAT_LINES_MAX];
    size_t total;
} Chat;

/* Cuts what is too long, and keeps it to one line. */
ChatLine *chat_add(Chat *chat, const char *from, uint64_t entity, const char *text, Micros now);

/* 0 is the newest. NULL past the oldest. */
const ChatLine *chat_line(const Chat *chat, size_t age);

/* The last thing that an entity said aloud after `since`, or NULL. `label` may be NULL. */
const ChatLine *chat_said_by(const Chat *chat, uint64_t entity, const char *label, Micros since);
