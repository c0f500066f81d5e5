/* The operator's view of the gateway: /metrics and /health. */
#pragma once

#include "gateway/net/web_server.h"
#include "support/admin_http.h"

/* Their data is the WebServer. */
extern const AdminRoute GATEWAY_ADMIN_ROUTES[];
