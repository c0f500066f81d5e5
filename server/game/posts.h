/* Results of slow work, handed from any thread to the tick. */
#pragma once

#include "support/memory.h"

#include <freshet/game.h>
#include <pthread.h>

typedef struct Post {
    void (*run)(FreshetServer *server, void *data);
    void *data;
} Post;

typedef ARRAY(Post) PostList;

typedef struct Posts {
    pthread_mutex_t lock;
    PostList waiting, running;
    bool is_closed, has_overflowed;
} Posts;

void posts_start(Posts *posts);
bool posts_add(Posts *posts, Post post);
void posts_run(Posts *posts, FreshetServer *server);

/* Runs those that wait, and takes no more: nothing would run them while on_stop joins a thread. */
void posts_close(Posts *posts, FreshetServer *server);
void posts_free(Posts *posts);
