/* Between overrides.c and hooks.c. libfreshet-server exports this for that file alone. It is linked
 * into games, so this is part of the library's ABI. */
#pragma once

#include <enet/enet.h>
#include <freshet/value.h>

typedef struct EnetSystem {
    enet_uint32 (*time_get)(void);
    int (*send)(ENetSocket socket, const ENetAddress *address, const ENetBuffer *buffers,
                size_t count);
    int (*receive)(ENetSocket socket, ENetAddress *address, ENetBuffer *buffers, size_t count);
    void *(*allocate)(size_t size_bytes);
    void (*free)(void *block);
} EnetSystem;

/* Ours while the adapter is calling ENet, so a program's other ENet hosts get `own`. */
FRESHET_API const EnetSystem *freshet_enet_system(const EnetSystem *own);
