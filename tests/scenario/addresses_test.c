/* Real sockets, on loopback, which has many addresses. */
#include "tests/helpers/scenario.h"

#include <arpa/inet.h>

Test(addresses, a_server_on_every_address_answers_from_the_one_that_was_called) {
    Failure failure;
    Host *host = host_create(&sandbox, &(HostOptions){.sessions.listen.ip = ip_from_v4(INADDR_ANY)},
                             clock_now(), &failure);
    cr_assert(host, "%s", failure.text);
    /* ENet ignores a datagram from any address but the one that it dialled. */
    FreshetClient *clients[2];
    for (int i = 0; i < 2; i++)
        clients[i] = freshet_client_create(&(FreshetClientOptions){
            .address =
                formatted("127.0.0.%d:%u", i + 2, transport_address(host->sessions.transport).port),
            .name = formatted("caller-%d", i),
            .storage_path = ""});

    while (!freshet_client_stats(clients[0])->synced || !freshet_client_stats(clients[1])->synced) {
        host_update(host, clock_now());
        for (int i = 0; i < 2; i++) {
            for (const FreshetEvent *event; (event = freshet_client_poll(clients[i]));)
                cr_assert(event->type != FRESHET_EVENT_CLOSED, "%s", event->text);
            freshet_client_wait(clients[i], 1);
        }
    }
    assert_int(host->sim.players.count, 2);
    for (int i = 0; i < 2; i++) freshet_client_destroy(clients[i]);
    host_destroy(host);
}
