#include "native-client/program/window/play/chat.h"

#include "native-client/program/window/play/editor.h"
#include "support/numbers.h"

#include <string.h>

static void copy_plain(char *to, size_t capacity_bytes, const char *text) {
    Editor plain = {0};
    editor_type(&plain, text, capacity_bytes - 1);
    memcpy(to, plain.text, capacity_bytes);
}

ChatLine *chat_add(Chat *chat, const char *from, const char *text, Micros now) {
    ChatLine *line = &chat->lines[chat->total++ % CHAT_LINES_MAX];
    *line = (ChatLine){.at = now};
    copy_plain(line->from, sizeof line->from, from);
    copy_plain(line->text, sizeof line->text, text);
    return line;
}

const ChatLine *chat_line(const Chat *chat, size_t age) {
    if (age >= MIN(chat->total, CHAT_LINES_MAX)) return NULL;
    return &chat->lines[(chat->total - 1 - age) % CHAT_LINES_MAX];
}

const ChatLine *chat_said_by(const Chat *chat, const char *label, Micros since) {
    const ChatLine *line;
    for (size_t age = 0; (line = chat_line(chat, age)) && line->at > since; age++)
        if (!line->is_private && !strcmp(line->from, label)) return line;
    return NULL;
}
