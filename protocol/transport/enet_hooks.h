/* What enet_overrides.c forwards ENet's calls to. libfreshet-server exports these for that file
 * alone. It is linked into games, so they are part of the library's ABI. */
#pragma once

#include <enet/enet.h>
#include <freshet/value.h>

FRESHET_API enet_uint32 freshet_enet_time_get(void);
FRESHET_API void freshet_enet_time_set(enet_uint32 time_ms);
FRESHET_API int freshet_enet_socket_send(ENetSocket socket, const ENetAddress *address,
                                         const ENetBuffer *buffers, size_t count);
FRESHET_API int freshet_enet_socket_receive(ENetSocket socket, ENetAddress *address,
                                            ENetBuffer *buffers, size_t count);
