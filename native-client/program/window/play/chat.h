/* The latest lines of chat. Zero is silence. */
#pragma once

#include "support/clock.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    CHAT_LINES_MAX = 32
};

typedef struct ChatLine {
    char from[132]; /* Empty for a notice of our own. */
    char text[512];
    bool is_private;
    Micros at;
} ChatLine;

typedef struct Chat {
    ChatLine lines[CHAT_LINES_MAX];
    size_t total;
} Chat;

/* Cuts what is too long, and keeps it to one line. */
ChatLine *chat_add(Chat *chat, const char *from, const char *text, Micros now);

/* 0 is the newest. NULL past the oldest. */
const ChatLine *chat_line(const Chat *chat, size_t age);

/* The last thing that a player said aloud after `since`, or NULL. */
const ChatLine *chat_said_by(const Chat *chat, const char *label, Micros since);
