#include "bench/capacity/output.h"

#include "bench/capacity/usage.h"
#include "bench/run/output.h"

#include <math.h>
#include <stdio.h>

enum {
    NAME_WIDTH = 20,
    COLUMNS_MAX = 9
};

static const double OTHER_CPU_IGNORED = 0.2;

typedef struct Table {
    const char *title, *columns[COLUMNS_MAX];
    void (*print_cells)(const Figures *figures);
} Table;

static void print_cost(const Figures *figures) {
    print_cell(figures->server_cpu, 3);
    print_cell(figures->gateway_cpu, 3);
    print_cell(figures->floor_cpu, 3);
    print_cell(figures->server_cpu / figures->floor_cpu, 2);
    print_cell(figures->server_mib, 1);
    print_cell(figures->gateway_mib, 1);
    print_cell(figures->bots_cpu, 2);
    print_cell(figures->other_cpu, 2);
}

static void print_service(const Figures *figures) {
    const double whole[] = {figures->ticks_missed, 100 * figures->overloaded_share,
                            figures->delay_ms.p50, figures->delay_ms.p99};
    print_cell(figures->tick_mean_ms, 2);
    print_cell(figures->tick_p50_ms, 2);
    print_cell(figures->tick_p99_ms, 2);
    for (size_t i = 0; i < COUNT_OF(whole); i++) print_cell(whole[i], 0);
    print_cell(figures->packets_per_s, 1);
    print_cell(figures->payload_bytes_per_s, 0);
}

static const Table TABLES[] = {
    {"Cost: CPU in s/s; resident MiB; then the CPU of the bots and of the rest of the machine",
     {"SERVER", "gateway", "floor", "x floor", "SERVER", "gateway", "bots", "other"},
     print_cost},
    {"Service: a tick's work in ms; ticks missed, and short of time; update delay in ms; "
     "a client's second",
     {"mean", "p50 <=", "p99 <=", "missed", "% short", "p50", "p99", "packets", "bytes"},
     print_service},
};

static void print_table(const Table *table, const CapacityPlan *plan) {
    printf("\n%s\n%*s", table->title, NAME_WIDTH, "");
    for (size_t i = 0; i < COLUMNS_MAX && table->columns[i]; i++) printf("%9s", table->columns[i]);
    for (const Row *row = plan->rows.items; row < plan->rows.items + plan->rows.count; row++) {
        printf("\n%-*s", NAME_WIDTH, row_name(row).text);
        if (row->measured) table->print_cells(&row->figures);
        if (!row->valid)
            fputs(row->measured ? "  INVALID" : "   FAILED", stdout);
        else if (row_is_overloaded(row))
            fputs("  overloaded", stdout);
    }
    putchar('\n');
}

static void note_row(const Row *row, Buffer *notes) {
    const Figures *figures = &row->figures;
    RowName name = row_name(row);
    if (*row->flaw.text) buffer_printf(notes, "%s: %s\n", name.text, row->flaw.text);
    if (!row->measured) return;
    if (figures->other_cpu > OTHER_CPU_IGNORED)
        buffer_printf(notes, "%s: the machine was busy with other work\n", name.text);
    if (!row_latecomers(row)) return;
    if (isnan(figures->latecomers_seconds))
        buffer_printf(notes, "%s: %.0f of %u latecomers were playing by the end\n", name.text,
                      figures->latecomers_joined, row_latecomers(row));
    else
        buffer_printf(notes, "%s: all %u latecomers were playing after %.1f s\n", name.text,
                      row_latecomers(row), figures->latecomers_seconds);
}

static void print_notes(const CapacityPlan *plan) {
    Buffer notes = {0};
    for (size_t i = 0; i < plan->rows.count; i++) note_row(&plan->rows.items[i], &notes);
    if (notes.size) printf("\nNotes\n%s", buffer_text(&notes));
    buffer_free(&notes);
}

static void print_verdicts(const CostVerdicts *verdicts) {
    if (verdicts->count) printf("\n%-56s measured   target\n", "Targets");
    for (const CostVerdict *each = verdicts->items; each < verdicts->items + verdicts->count;
         each++) {
        printf("%-56s", each->name);
        print_cell(each->measured, *each->unit ? 3 : 0);
        printf(" <= %5g %-4s %s\n", each->at_most, each->unit, outcome_name(each->outcome));
    }
}

void capacity_print_tables(const CapacityPlan *plan, const CostVerdicts *verdicts) {
    printf("nanommo on loopback, %g s a row, on %s\n", plan->seconds, machine_name().text);
    if (plan->colyseus_folder) puts("docs and tuned are the same game on Colyseus.");
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) print_table(&TABLES[i], plan);
    print_notes(plan);
    print_verdicts(verdicts);
}
