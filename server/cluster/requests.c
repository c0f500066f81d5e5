/* A login or a player has one request open at most, so their number is bounded. */
#include "server/cluster/internal.h"

FreshetValue requests_open(Cluster *cluster, InstanceId asked, Micros timeout, ReplyCallback *run,
                           void *context) {
    ARRAY_PUSH(cluster->requests, (Request){.number = ++cluster->requests_made,
                                            .asked = asked,
                                            .deadline = cluster_now(cluster) + timeout,
                                            .run = run,
                                            .context = context});
    return freshet_int(cluster->requests_made);
}

void requests_reply(Cluster *cluster, InstanceId to, uint32_t number, Reply reply) {
    BUS_SEND(cluster, to, BUS_REPLY, freshet_int(number), freshet_int(reply));
}

/* What it shows about the instance holds until that one's next announcement. */
static void conclude(Cluster *cluster, size_t index, Reply reply) {
    Request request = cluster->requests.items[index];
    ARRAY_SWAP_REMOVE(cluster->requests, index);
    Instance *asked = instances_find(&cluster->instances, request.asked);
    if (asked) asked->unresponsive = reply == REPLY_NONE;
    if (asked && reply == REPLY_FULL) asked->players = asked->players_max;
    request.run(cluster, request.context, request.asked, reply);
}

void requests_on_reply(Cluster *cluster, InstanceId from, Items items) {
    uint32_t number = take_u32(&items);
    Reply reply = (Reply)take_uint(&items, REPLY_WAITING);
    for (size_t i = 0; !items.failed && i < cluster->requests.count; i++) {
        const Request *request = &cluster->requests.items[i];
        if (request->number != number || request->asked != from) continue;
        conclude(cluster, i, reply);
        return;
    }
}

/* A callback may add requests, which then wait for the next call. */
void requests_expire(Cluster *cluster, Micros now) {
    for (size_t i = cluster->requests.count; i--;)
        if (cluster->requests.items[i].deadline <= now) conclude(cluster, i, REPLY_NONE);
}
