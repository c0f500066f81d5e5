/* Optional. On Linux, a program's own definitions take the place of a shared library's, even for
 * the calls that the library makes to itself, unless it was linked with -Bsymbolic-functions. Our
 * libraries export only freshet_ names, so this file is linked into the program instead. */
#define _GNU_SOURCE /* NOLINT: for RTLD_NEXT. */
#include "protocol/transport/enet/hooks.h"

#include <dlfcn.h>

#define OVERRIDE __attribute__((visibility("default")))

static EnetSystem own;

/* This runs before the program's own constructors, which may use ENet. */
__attribute__((constructor(101))) static void find_own(void) {
    *(void **)&own.time_get = dlsym(RTLD_NEXT, "enet_time_get");
    *(void **)&own.send = dlsym(RTLD_NEXT, "enet_socket_send");
    *(void **)&own.receive = dlsym(RTLD_NEXT, "enet_socket_receive");
    *(void **)&own.allocate = dlsym(RTLD_NEXT, "enet_malloc");
    *(void **)&own.free = dlsym(RTLD_NEXT, "enet_free");
}

OVERRIDE enet_uint32 enet_time_get(void) {
    return freshet_enet_system(&own)->time_get();
}

OVERRIDE int enet_socket_send(ENetSocket socket, const ENetAddress *address,
                              const ENetBuffer *buffers, size_t count) {
    return freshet_enet_system(&own)->send(socket, address, buffers, count);
}

OVERRIDE int enet_socket_receive(ENetSocket socket, ENetAddress *address, ENetBuffer *buffers,
                                 size_t count) {
    return freshet_enet_system(&own)->receive(socket, address, buffers, count);
}

OVERRIDE void *enet_malloc(size_t size_bytes) {
    return freshet_enet_system(&own)->allocate(size_bytes);
}

OVERRIDE void enet_free(void *block) {
    freshet_enet_system(&own)->free(block);
}
