/* A login on its way to becoming a player. admission.c owns it, and lends it to a cluster. */
#pragma once

#include "server/host/character.h"
#include "server/host/identity.h"
#include "support/clock.h"

struct Connection;

#define TEXT_NO_STORAGE "The server cannot reach its saved players. Try again later"

typedef enum NameSource {
    NAME_CHOSEN,
    NAME_GENERATED,
    NAME_FROM_TOKEN
} NameSource;

typedef struct Application {
    FreshetServer *host;
    Name name;
    NameSource name_source;
    uint64_t name_stride;
    char secret[SECRET_BYTES_MAX + 1];
    Identity identity;
    FreshetValue args;
    bool transient;

    /* Why the login cannot be read, which a ticket or another zone may make up for. */
    const char *flaw_code;
    Failure flaw;

    Account looked_up;
    bool name_checked, record_loaded;
    Buffer record;

    Micros began_at;
    Luggage luggage;
} Application;

/* NULL once it has gone. */
struct Connection *application_connection(const Application *application);

/* Whether the account that it last looked up is its own, and not just the claim to its name. */
bool application_sought_own(const Application *application);

/* A cluster ends its loan with one of these. */
void application_continue(Application *application);
void application_refuse(Application *application, const char *code, const char *text);
void application_refuse_as_playing(Application *application);
void application_turn_away(Application *application, const char *code, const char *text);
