#include "server/game/posts.h"

#include "server/game/callback.h"
#include "support/log.h"

enum {
    POSTS_MAX = 65536
};

void posts_start(Posts *posts) {
    pthread_mutex_init(&posts->lock, NULL);
}

bool posts_add(Posts *posts, Post post) {
    pthread_mutex_lock(&posts->lock);
    bool fits = !posts->is_closed && posts->waiting.count < POSTS_MAX;
    if (fits) ARRAY_PUSH(posts->waiting, post);
    posts->has_overflowed |= !fits && !posts->is_closed;
    pthread_mutex_unlock(&posts->lock);
    return fits;
}

/* They run outside the lock, so one may post the next. */
void posts_run(Posts *posts, FreshetServer *server) {
    pthread_mutex_lock(&posts->lock);
    PostList taken = posts->waiting;
    posts->waiting = posts->running;
    bool has_overflowed = posts->has_overflowed;
    posts->has_overflowed = false;
    pthread_mutex_unlock(&posts->lock);
    if (has_overflowed) log_error("freshet_post: %d were waiting, so more were refused", POSTS_MAX);
    for (size_t i = 0; i < taken.count; i++)
        CALL_GAME(server, taken.items[i].run(server, taken.items[i].data));
    taken.count = 0;
    posts->running = taken;
}

void posts_close(Posts *posts, FreshetServer *server) {
    pthread_mutex_lock(&posts->lock);
    posts->is_closed = true;
    pthread_mutex_unlock(&posts->lock);
    posts_run(posts, server);
}

void posts_free(Posts *posts) {
    pthread_mutex_destroy(&posts->lock);
    free(posts->waiting.items);
    free(posts->running.items);
}
