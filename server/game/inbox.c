#include "server/game/inbox.h"

#include "support/log.h"

enum {
    POSTS_MAX = 65536
};

void inbox_free(Inbox *inbox) {
    free(inbox->entries.items);
    free(inbox->posts.items);
}

void inbox_add(Inbox *inbox, InboxEntry entry) {
    ARRAY_PUSH(inbox->entries, entry);
}

bool inbox_take(Inbox *inbox, InboxEntry *entry) {
    if (!inbox->entries.count) return false;
    *entry = inbox->entries.items[inbox->taken_count++];
    if (inbox->taken_count == inbox->entries.count) inbox->taken_count = inbox->entries.count = 0;
    return true;
}

bool inbox_post(Inbox *inbox, Post post) {
    pthread_mutex_lock(&inbox->lock);
    bool fits = !inbox->refuses_posts && inbox->posts.count < POSTS_MAX;
    if (fits) ARRAY_PUSH(inbox->posts, post);
    inbox->has_overflowed |= !fits && !inbox->refuses_posts;
    pthread_mutex_unlock(&inbox->lock);
    return fits;
}

void inbox_collect_posts(Inbox *inbox, bool is_last) {
    pthread_mutex_lock(&inbox->lock);
    inbox->refuses_posts |= is_last;
    for (size_t i = 0; i < inbox->posts.count; i++)
        inbox_add(inbox, (InboxEntry){INBOX_POST, .post = inbox->posts.items[i]});
    inbox->posts.count = 0;
    bool has_overflowed = inbox->has_overflowed;
    inbox->has_overflowed = false;
    pthread_mutex_unlock(&inbox->lock);
    if (has_overflowed) log_error("freshet_post: %d were waiting, so more were refused", POSTS_MAX);
}
