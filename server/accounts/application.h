/* A login on its way to becoming a player. admission.c owns it, and lends it to a cluster. */
#pragma once

#include "server/accounts/identity.h"
#include "server/game/character.h"
#include "server/store/batch.h"
#include "support/clock.h"
#include "support/queue.h"

struct Connection;

#define TEXT_NO_STORAGE "The server cannot reach its saved players. Try again later"

typedef enum NameSource {
    NAME_CHOSEN,
    NAME_GENERATED,
    NAME_FROM_TOKEN,   /* The game's backend has the last word, even against a claim. */
    NAME_FROM_PROVIDER /* Its users type in any name, so this one gives way if it is taken. */
} NameSource;

typedef struct LookUp {
    Space space;
    char text[sizeof(Account)]; /* The key. */
    Name name;                  /* As the owner of that account spells it. */
} LookUp;

typedef struct Application {
    FreshetServer *host;
    Name name;        /* Empty until one is generated. */
    Name wanted_name; /* The login's own, or empty. */
    NameSource name_source;
    uint64_t name_stride;
    char secret[SECRET_BYTES_MAX + 1];
    Identity identity;
    Account account; /* Empty until it is known. */
    FreshetValue args;
    bool transient;

    /* Why the login cannot be read, which a ticket or another zone may make up for. */
    const char *flaw_code;
    Failure flaw;

    LookUp looked_up;
    size_t accounts_tried; /* `guest:NAME` counts as the first, and the claims' follow it. */
    bool has_record;       /* Of the account that it looked up last. */
    Buffer record;

    Queue early_commands; /* They came behind the login, and wait for its answer. */
    Micros began_at;
    Luggage luggage;
} Application;

Application *application_read(FreshetServer *host, FreshetValue login);
void application_free(Application *application);

/* Whether a login of its owner's would get the player: it is away, or its link has gone silent. */
bool admission_may_take_over(const struct Player *player);

/* commands.c: once the login is answered, they run or are refused as if they came just now. */
void commands_run_early(struct Connection *connection, Queue *early);

/* NULL once it has gone. */
struct Connection *application_connection(const Application *application);

/* A cluster ends its loan with one of these. */
void application_continue(Application *application);
void application_refuse(Application *application, const char *code, const char *text);
void application_refuse_as_playing(Application *application);
void application_find_name_taken(Application *application);
void application_turn_away(Application *application, const char *code, const char *text);
