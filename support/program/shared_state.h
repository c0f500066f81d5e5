/* What the server and the gateway of one user keep for each other, in the shared_state_folder. */
#pragma once

#include "support/failure.h"

typedef struct GatewaySecret {
    char text[256];
} GatewaySecret;

/* The secret that they use when neither is given --gateway-secret. Whichever program is first makes
 * the file gateway.secret, which only its user can read. */
bool gateway_secret_load(GatewaySecret *secret, Failure *failure);

/* A key may have any name and look like anything, so only the program that reads it knows what it
 * is. That program leaves a mark, which outlasts it, and the gateway serves no marked file. Marking
 * does nothing where there is no such file, or no folder for the mark. */
void private_file_mark(const char *path);
bool private_file_is_marked(const char *path);
