/* POST /request, which passes a request from outside to the game. */
#include "server/app/admin.h"

#include "protocol/values/value.h"

#include <string.h>

static AdminStatus status_of(const char *code) {
    static const struct {
        const char *code;
        AdminStatus status;
    } statuses[] = {{CODE_REJECTED, ADMIN_UNPROCESSABLE},
                    {FRESHET_REQUEST_NO_ACCOUNT, ADMIN_NOT_FOUND},
                    {CODE_KEY_REUSED, ADMIN_CONFLICT},
                    {FRESHET_REQUEST_PENDING, ADMIN_UNAVAILABLE},
                    {CODE_STOPPING, ADMIN_UNAVAILABLE}};
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        if (!strcmp(code, statuses[i].code)) return statuses[i].status;
    return ADMIN_FAILED;
}

static void on_outcome(void *later, const CallOutcome *outcome) {
    AdminReply *reply = later;
    if (outcome->code) {
        reply->status = status_of(outcome->code);
        admin_reply(reply, FRESHET_STRUCT_OF(freshet_named("error", freshet_string(outcome->text)),
                                             freshet_named("code", freshet_string(outcome->code))));
    } else {
        admin_reply(reply, FRESHET_STRUCT_OF(freshet_named("answer", outcome->value)));
    }
    admin_reply_finish(reply);
}

static bool read_optional(FreshetValue args, const char *key, size_t bytes_max, const char **text,
                          Failure *failure) {
    return value_find(args, key).type == FRESHET_NONE ||
           admin_read_text(args, key, bytes_max, text, failure);
}

bool admin_pass_request(Admin *admin, FreshetValue args, AdminReply *reply, Failure *failure) {
    Requests *requests = &admin->host->requests;
    RequestOrder order = {.args = value_find(args, "args")};
    if (!admin_read_text(args, "name", OP_BYTES_MAX, &order.name, failure) ||
        !read_optional(args, "account", ACCOUNT_BYTES_MAX, &order.account, failure) ||
        !read_optional(args, "key", REQUEST_KEY_BYTES_MAX, &order.key, failure))
        return false;
    /* A shop that forgot its key would otherwise grant twice, and nothing would show it. */
    if (!value_find(args, "key").name)
        return fail(failure, "'key' is missing; give null if a repeat may run again");
    if (!requests_check(requests, &order, failure)) return false;
    AdminReply *later = admin_reply_later(reply);
    if (requests_submit(requests, &order, on_outcome, later, failure)) return true;
    on_outcome(later, &(CallOutcome){FRESHET_REQUEST_PENDING, failure->text});
    return true;
}
