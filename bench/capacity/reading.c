#include "bench/capacity/reading.h"

#include "bench/capacity/scrape.h"
#include "bench/swarm/swarm.h"

#include <math.h>
#include <unistd.h>

#define TICK_SECONDS "freshet_tick_seconds"

bool reading_take(Reading *reading, const Subjects *subjects, Failure *failure) {
    if (!scrape(subjects->admin, &reading->metrics, failure)) return false;
    reading->at = clock_now();
    reading->server = process_usage(subjects->server);
    reading->gateway = process_usage(subjects->gateway);
    reading->load_cpu = process_usage(getpid()).cpu + process_usage(subjects->bots).cpu +
                        process_usage(subjects->probes).cpu;
    reading->machine_busy = machine_busy_time();
    return true;
}

static double gain(Reading *first, Reading *last, const char *counter) {
    return metric(buffer_text(&last->metrics), counter) -
           metric(buffer_text(&first->metrics), counter);
}

static double tick_quantile_ms(Reading *first, Reading *last, double quantile) {
    return 1e3 * metric_quantile(buffer_text(&first->metrics), buffer_text(&last->metrics),
                                 TICK_SECONDS, quantile);
}

void row_take_figures(Row *row, Reading *first, Reading *last) {
    Micros duration = last->at - first->at;
    double seconds = to_seconds(duration), client_seconds = seconds * row->players;
    Micros server_cpu = last->server.cpu - first->server.cpu;
    Micros gateway_cpu = last->gateway.cpu - first->gateway.cpu;
    Micros load_cpu = last->load_cpu - first->load_cpu;
    Micros other_cpu =
        last->machine_busy - first->machine_busy - server_cpu - gateway_cpu - load_cpu;
    double ticks = gain(first, last, TICK_SECONDS "_count");
    double missed = gain(first, last, "freshet_ticks_missed_total");
    double cut_short = gain(first, last, "freshet_ticks_overloaded_total");
    bool has_gateway = row->system == SYSTEM_GATEWAY;
    row->figures = (Figures){
        .server_cpu = to_seconds(server_cpu) / seconds,
        .gateway_cpu = has_gateway ? to_seconds(gateway_cpu) / seconds : NAN,
        .floor_cpu = NAN,
        .bots_cpu = to_seconds(load_cpu) / seconds,
        .other_cpu = to_seconds(MAX(other_cpu, 0)) / seconds,
        .server_mib = last->server.resident_mib,
        .gateway_mib = has_gateway ? last->gateway.resident_mib : NAN,
        .empty_server_mib = NAN,
        .tick_mean_ms = 1e3 * gain(first, last, TICK_SECONDS "_sum") / ticks,
        .overloaded_share = (missed + cut_short) / (missed + ticks),
        .tick_p50_ms = tick_quantile_ms(first, last, 0.5),
        .tick_p99_ms = tick_quantile_ms(first, last, 0.99),
        .ticks_missed = missed,
        .delay_ms = {0, NAN, NAN, NAN, NAN},
        .packets_per_s = (double)(last->swarm.packets - first->swarm.packets) / client_seconds,
        .payload_bytes_per_s =
            (double)(last->swarm.payload_bytes - first->swarm.payload_bytes) / client_seconds,
        .sent_datagrams_per_s = gain(first, last, "freshet_sent_datagrams_total") / seconds,
        .sent_bytes_per_s = gain(first, last, "freshet_sent_bytes_total") / seconds,
        .received_datagrams_per_s = gain(first, last, "freshet_received_datagrams_total") / seconds,
        .received_bytes_per_s = gain(first, last, "freshet_received_bytes_total") / seconds,
        .latecomers_joined = NAN,
        .latecomers_seconds = NAN};
    row->measured = true;
    row->valid = swarm_kept_up(&first->swarm, &last->swarm, duration, &row->flaw);
}
