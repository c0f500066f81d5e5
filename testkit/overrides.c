/* Puts ENet on the simulated network and clock, however it was linked.
 *
 * An ENet linked with -Bsymbolic-functions, as on Ubuntu, ignores overrides of its own functions.
 * Its calls into the C library can always be taken over, so the kit does that. Only calls from
 * inside Freshet's ENet hosts are answered here, and all others are passed on. */
#define _GNU_SOURCE /* NOLINT: for RTLD_NEXT. */
#include "protocol/transport/enet/hooks.h"
#include "testkit/test.h"

#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <time.h>

#define OVERRIDE __attribute__((visibility("default")))

static_assert(sizeof(ENetBuffer) == sizeof(struct iovec), "ENet passes its buffers as they are");

void test_check_linking(void) {
    void (*found)(FreshetClient *, uint32_t);
    *(void **)&found = dlsym(RTLD_DEFAULT, "freshet_client_wait");
    if (found && found != freshet_client_wait)
        test_fail("libfreshet-client is linked ahead of libfreshet-test, which replaces it");
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

OVERRIDE int gettimeofday(struct timeval *restrict time, void *restrict zone) {
    (void)zone;
    const EnetSystem *ours = freshet_enet_system(NULL);
    struct timespec now;
    if (ours) {
        enet_uint32 now_ms = ours->time_get();
        now = (struct timespec){now_ms / 1000, now_ms % 1000 * 1000000L};
    } else {
        clock_gettime(CLOCK_REALTIME, &now);
    }
    *time = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    return 0;
}

OVERRIDE ssize_t sendmsg(int socket, const struct msghdr *message, int flags) {
    const EnetSystem *ours = freshet_enet_system(NULL);
    if (!ours) {
        ssize_t (*next)(int, const struct msghdr *, int);
        *(void **)&next = dlsym(RTLD_NEXT, "sendmsg");
        return next(socket, message, flags);
    }
    const struct sockaddr_in *to = message->msg_name;
    return ours->send(socket, &(ENetAddress){to->sin_addr.s_addr, ntohs(to->sin_port)},
                      (const ENetBuffer *)message->msg_iov, message->msg_iovlen);
}

OVERRIDE ssize_t recvmsg(int socket, struct msghdr *message, int flags) {
    const EnetSystem *ours = freshet_enet_system(NULL);
    if (!ours) {
        ssize_t (*next)(int, struct msghdr *, int);
        *(void **)&next = dlsym(RTLD_NEXT, "recvmsg");
        return next(socket, message, flags);
    }
    ENetAddress from = {0};
    int size_bytes =
        ours->receive(socket, &from, (ENetBuffer *)message->msg_iov, message->msg_iovlen);
    *(struct sockaddr_in *)message->msg_name = (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(from.port), .sin_addr.s_addr = from.host};
    errno = EWOULDBLOCK;
    return size_bytes ? size_bytes : -1;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
