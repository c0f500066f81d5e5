/* The secret that a server and a gateway share when neither is given --gateway-secret. */
#pragma once

#include "support/failure.h"

typedef struct GatewaySecret {
    char text[256];
} GatewaySecret;

/* Reads gateway.secret in the shared_state_folder. Whichever program is first makes the file, which
 * only its user can read. */
bool gateway_secret_load(GatewaySecret *secret, Failure *failure);
