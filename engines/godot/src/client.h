/* FreshetClient: the node. client.c has what scripts call, and poll.c what happens each frame. */
#pragma once

#include "class.h"

#include <freshet/client.h>

typedef struct Client {
    Instance instance;

    /* The options, which `open` reads. */
    FreshetClientOptions options;
    Variant address, login_name, join, game, storage_path, secret, token, fingerprint, ca_path;
    Variant predict;
    bool autostart;

    FreshetClient *native; /* NULL until the first `open`. */
    bool is_polling, is_predicting;
    Variant error, schema;

    /* As of the last poll, so that reading them runs no prediction. */
    FreshetView view;
    FreshetStats stats;
    bool is_flat;

    Variant entities, visible; /* Dictionaries of FreshetEntity, by id. */
    Variant open_calls;        /* A dictionary of FreshetAnswer, by the call's number. */
    Variant failed_calls;      /* An array of those that the next poll delivers. */
    uint64_t call_count;
} Client;

extern const Class client_class;
extern const Signal client_signals[];

void client_poll(Client *client);
