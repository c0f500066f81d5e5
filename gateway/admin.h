/* The operator's view of the gateway: /metrics and /health. */
#pragma once

#include "gateway/net/websocket_server.h"
#include "support/program/admin_http.h"

/* Their data is the WebSocketServer. */
extern const AdminRoute GATEWAY_ADMIN_ROUTES[];
