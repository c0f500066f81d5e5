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
} Posts;

void posts_start(Posts *posts);
bool posts_add(Posts *posts, Post post);
void posts_run(Posts *posts, FreshetServer *server);
void posts_free(Posts *posts);
