#include "tests/store/nats.h"

#include "bench/process/programs.h"
#include "support/files.h"
#include "tests/helpers/check.h"
#include "tests/helpers/folder.h"

#define JOURNAL "freshet-test-journal"

bool others_are_silent;
int fences_met;

static Nats *nats;

void start_nats(void) {
    start_nats_with("");
}

void start_nats_with(const char *configuration) {
    Failure failure;
    setenv("PATH", formatted("%s:/usr/sbin", getenv("PATH")), true);
    const char *folder = scratch_folder(), *path = formatted("%s/nats.conf", folder);
    cr_assert(file_write(path, text_bytes(configuration), &failure), "%s", failure.text);
    AddressText address = program_says(PROGRAM_START("nats-server", "-c", path, "-js", "-sd",
                                                     folder, "-a", "127.0.0.1", "-p", "-1"),
                                       "client connections on ");
    nats = nats_connect(&(NatsOptions){.urls = address.text}, "test", &failure);
    cr_assert(nats, "%s", failure.text);
}

void stop_nats(void) {
    nats_disconnect(nats);
    programs_stop();
}

Nats *the_nats(void) {
    return nats;
}

static bool is_silent(void *nothing, InstanceId id) {
    (void)nothing, (void)id;
    return others_are_silent;
}

static void on_fenced(void *nothing) {
    (void)nothing;
    fences_met++;
}

Backend *open_jetstream(Micros checkpoint_interval) {
    Failure failure;
    Backend *backend =
        jetstream_backend_open(&(JetStreamOptions){nats, instance_id_draw(), checkpoint_interval,
                                                   is_silent, on_fenced, NULL},
                               &failure);
    cr_assert(backend, "%s", failure.text);
    return backend;
}

static jsStreamInfo *journal_info(void) {
    jsStreamInfo *info = NULL;
    cr_assert(!js_GetStreamInfo(&info, nats->jetstream, JOURNAL, NULL, NULL));
    return info;
}

void set_journal_full(bool full) {
    jsStreamInfo *info = journal_info();
    info->Config->MaxMsgSize = full ? 1 : -1;
    cr_assert(!js_UpdateStream(NULL, nats->jetstream, info->Config, NULL, NULL));
    jsStreamInfo_Destroy(info);
}

uint64_t journal_entry_count(void) {
    jsStreamInfo *info = journal_info();
    uint64_t count = info->State.Msgs;
    jsStreamInfo_Destroy(info);
    return count;
}
