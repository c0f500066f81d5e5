/* A game for the kit's suites. Its `act` and `ask` commands do whatever a test sets. */
#pragma once

#include <criterion/criterion.h>
#include <freshet/test.h>

typedef struct Shop {
    void (*on_act)(FreshetPlayer player);
    FreshetCall deferred;
    int acts, resets, leaves;
} Shop;

extern const FreshetGame shop;

/* Each test is a process of its own, with one of each. */
extern Shop counter;
extern FreshetTest *test;
extern FreshetClient *ann;

void open_shop(FreshetTestOptions options);
void close_shop(void);

/* Calls `ask`, whose answer is an integer, and has the game run `on_act`. */
const FreshetEvent *ask(void (*on_act)(FreshetPlayer player));

FreshetValue own_field(FreshetClient *client, const char *name);
void assert_failed(const FreshetEvent *event, const char *code);
