#include "bench/capacity/output.h"

#include "bench/capacity/usage.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct Line {
    const char *title;
    System system;
    bool is_floor;
    int style;
} Line;

static const Line LINES[] = {
    {"Colyseus, docs", SYSTEM_DOCS, .style = 1},
    {"Colyseus, tuned", SYSTEM_TUNED, .style = 2},
    {"Freshet with gateway", SYSTEM_GATEWAY, .style = 5},
    {"Freshet", SYSTEM_NATIVE, .style = 3},
    {"socket calls alone", SYSTEM_NATIVE, .is_floor = true, .style = 4},
};

static const char LAYOUT[] =
    "set style line 5 linecolor '#56b4e9' linewidth 2 pointtype 7 pointsize 0.5\n"
    "set style line 4 pointtype 7 pointsize 0.3\n"
    "set key at screen 0.07,0.81 width -2 maxrows 2\n"
    "set xrange [0:*]; set yrange [0:*]; set xlabel 'players'; set xtics 1000\n"
    "set multiplot\n"
    "set margins screen 0.085, screen 0.48, screen 0.12, screen 0.73\n"
    "set ylabel 'CPU, seconds a second' offset 1,0\n";

static const char SECOND_PANEL[] =
    "unset key; unset label\n"
    "set margins screen 0.575, screen 0.97, screen 0.12, screen 0.73\n"
    "set ylabel 'resident memory, MiB' offset 1,0\n";

/* Players, CPU, memory and 1 for overload. Returns whether the line has a point. */
static bool put_line(Buffer *script, const CapacityPlan *plan, const char *scene, size_t index) {
    const Line *line = &LINES[index];
    bool has_point = false;
    buffer_printf(script, "$line%zu << END\n", index);
    for (const Row *row = plan->rows.items; row < plan->rows.items + plan->rows.count; row++) {
        double cpu = line->is_floor ? row->figures.floor_cpu : row_cpu(row);
        if (!row->valid || row->system != line->system || strcmp(row->scene->name, scene) != 0 ||
            isnan(cpu))
            continue;
        buffer_printf(script, "%u %g %g %d\n", row->players, cpu, row_mib(row),
                      row_is_overloaded(row));
        has_point = true;
    }
    buffer_append_text(script, "END\n");
    return has_point;
}

static void plot_lines(Buffer *script, const bool *has_points, bool of_memory) {
    const char *separator = "plot";
    for (size_t i = 0; i < COUNT_OF(LINES); i++) {
        if (!has_points[i] || (of_memory && LINES[i].is_floor)) continue;
        buffer_printf(script, "%s $line%zu using 1:%d title '%s' with linespoints linestyle %d",
                      separator, i, of_memory ? 3 : 2, LINES[i].title, LINES[i].style);
        separator = ",";
        if (!LINES[i].is_floor)
            buffer_printf(
                script,
                ", $line%zu using 1:($4 > 0 ? $%d : NaN) notitle with points linestyle %d "
                "pointtype 6 linewidth 1.5 pointsize 1.4",
                i, of_memory ? 3 : 2, LINES[i].style);
    }
    buffer_append_text(script, "\n");
}

bool capacity_plot(Plot *plot, const CapacityPlan *plan, const char *scene) {
    Buffer *script = &plot->script;
    bool has_points[COUNT_OF(LINES)], has_any = false;
    snprintf(plot->file_name, sizeof plot->file_name, "cost-%s.svg", scene);
    buffer_append_text(script, PLOT_THEME);
    for (size_t i = 0; i < COUNT_OF(LINES); i++) {
        has_points[i] = put_line(script, plan, scene, i);
        has_any = has_any || has_points[i];
    }
    MachineName machine = machine_name();
    machine.text[strcspn(machine.text, "',")] = '\0';
    buffer_printf(script,
                  "set label 1 'What players cost' at screen 0.085,0.95 font ':Bold,18'\n"
                  "set label 2 'The %s workload, on %s. A ring marks overload.' "
                  "at screen 0.085,0.9 textcolor '#57606a'\n",
                  scene, machine.text);
    buffer_append_text(script, LAYOUT);
    plot_lines(script, has_points, false);
    buffer_append_text(script, SECOND_PANEL);
    plot_lines(script, has_points, true);
    buffer_append_text(script, "unset multiplot\n");
    return has_any;
}
