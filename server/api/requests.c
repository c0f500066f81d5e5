/* The public call that makes a request of the game's own. */
#include "server/api/later.h"

#include "server/requests/requests.h"

static void on_outcome(void *later, const CallOutcome *outcome) {
    later_answer(later, (FreshetAnswer){.ok = !outcome->code,
                                        .value = outcome->value,
                                        .code = outcome->code,
                                        .text = outcome->text});
}

bool freshet_request(FreshetServer *server, const FreshetRequest *request) {
    if (!to_change(server, server, __func__)) return false;
    server->saves.has_used_keys = true;
    FreshetRequest given = request ? *request : (FreshetRequest){0};
    RequestOrder order = {.name = given.name, .account = given.account, .args = given.args};
    Failure failure;
    if (!requests_check(server->requests, &order, &failure)) {
        MISUSE(server, "%s", failure.text);
        return conclude_put(server, false, &failure);
    }
    Later *later = given.then.run ? later_create(server, &given.then, __func__) : NULL;
    order.is_queued = order.name != NULL;
    bool is_taken =
        requests_submit(server->requests, &order, later ? on_outcome : NULL, later, &failure);
    if (later) {
        if (given.account) later_add_key(later, given.account);
        later_settle(later, is_taken, __func__);
    } else if (!is_taken) {
        report_busy(server, __func__, failure.text);
    }
    return conclude_put(server, is_taken, &failure);
}
