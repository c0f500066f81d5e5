/* Optional. On Linux, a program's own definitions take the place of a shared library's, even for
 * the calls that the library makes to itself. Our libraries export only freshet_ names, so this
 * file is linked into the program instead, and holds nothing that could need an update. */
#include "protocol/transport/enet_hooks.h"

#define OVERRIDE __attribute__((visibility("default")))

OVERRIDE enet_uint32 enet_time_get(void) {
    return freshet_enet_time_get();
}

OVERRIDE void enet_time_set(enet_uint32 time_ms) {
    freshet_enet_time_set(time_ms);
}

OVERRIDE int enet_socket_send(ENetSocket socket, const ENetAddress *address,
                              const ENetBuffer *buffers, size_t count) {
    return freshet_enet_socket_send(socket, address, buffers, count);
}

OVERRIDE int enet_socket_receive(ENetSocket socket, ENetAddress *address, ENetBuffer *buffers,
                                 size_t count) {
    return freshet_enet_socket_receive(socket, address, buffers, count);
}
