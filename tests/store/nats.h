/* A real nats-server for one test, which is a process of its own, and backends on it. */
#pragma once

#include "server/store/nats/jetstream.h"

void start_nats(void);
void start_nats_with(const char *configuration);
void stop_nats(void);
Nats *the_nats(void);

/* Each is a new instance. It takes every other one for silent while `others_are_silent` is set. */
Backend *open_jetstream(Micros checkpoint_interval);
extern bool others_are_silent;
extern int fences_met;

/* While it is full, JetStream refuses every commit. */
void set_journal_full(bool full);
uint64_t journal_entry_count(void);
