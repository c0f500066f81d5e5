/* `freshet-bench browsers`: a real Chromium on each carrier, beside the native client. */
#pragma once

#include "bench/link/catalog.h"
#include "bench/process/programs.h"
#include "bench/run/trial.h"

typedef enum Contender {
    CONTENDER_NATIVE,
    CONTENDER_WEBTRANSPORT,
    CONTENDER_WEBSOCKET,
    CONTENDER_COUNT
} Contender;

extern const char *const CONTENDER_NAMES[CONTENDER_COUNT];

typedef struct BrowserSetup {
    Setup run;
    const char *chromium;
} BrowserSetup;

/* The programs that every measurement needs, until programs_stop. */
typedef struct Stack {
    Address server, gateway;
    pid_t gateway_pid;
} Stack;

Stack stack_start(const BrowserSetup *setup, const Workload *workload);

/* Opens bench/scripts/browsers/, whose page explains the query. */
Child *chromium_start(const BrowserSetup *setup, Address gateway, const char *query);

/* Reads on in the page's reports. NULL if the next has not come yet; it lasts until the next call.
 */
typedef struct Reports {
    const Child *chromium;
    Buffer log;
    size_t read_bytes;
} Reports;

char *reports_next(Reports *reports);

typedef struct FreshnessRow {
    const Workload *workload;
    const NamedLink *link;
    Summary delays_ms[CONTENDER_COUNT];
    unsigned departures; /* Times that a page on WebTransport left it. */
} FreshnessRow;

/* The rows have one workload. Returns the worst delay of a client with no link at all. */
Micros freshness_measure(const BrowserSetup *setup, FreshnessRow *rows, size_t count);

enum {
    COST_BROWSERS = 64
};

typedef struct GatewayCost {
    double cpu_ms_per_s, memory_kib; /* For each browser. */
} GatewayCost;

GatewayCost cost_measure(const BrowserSetup *setup, Contender carrier);
