/* The link's figures and their last half minute, in the top right corner. */
#include "native-client/program/window/hud/parts.h"

#include <math.h>
#include <stdio.h>

enum {
    WIDTH = 214,
    HEIGHT = 172,
    PADDING = 12,
    ROW_HEIGHT = 17,
    PLOT_HEIGHT = 56
};

typedef struct Series {
    double values[TRAFFIC_SAMPLES_MAX]; /* The newest first. */
    size_t count;
    double top; /* The value at the top of the plot. */
} Series;

static void series_add(Series *series, double value) {
    series->values[series->count++] = value;
    /* Doubling keeps the scale still most of the time. */
    while (value * 1.1 > series->top) series->top *= 2;
}

static Point plotted(const Series *series, size_t age, Box plot) {
    return (Point){plot.x + plot.width * (1 - (double)age / (TRAFFIC_SAMPLES_MAX - 1)),
                   plot.y + plot.height * (1 - series->values[age] / series->top)};
}

static void draw_series(const Canvas *canvas, const Series *series, Box plot, Color color,
                        double fill_opacity) {
    double floor_y = plot.y + plot.height;
    for (size_t age = 1; age < series->count; age++) {
        Point older = plotted(series, age, plot), newer = plotted(series, age - 1, plot);
        const Point under[] = {older, newer, {newer.x, floor_y}, {older.x, floor_y}};
        canvas_patch(canvas, under, color_faded(color, fill_opacity));
        pen_line((Pen){.canvas = canvas, .size = 1}, color, 1.5, older, newer);
    }
}

static void draw_plot(const Frame *frame, Box box) {
    const Traffic *traffic = &frame->play->traffic;
    Series down = {.top = 4}, rtt = {.top = 50};
    for (size_t age = 0; age < traffic->count; age++) {
        series_add(&down, traffic->samples[age].down_kbit_per_s);
        series_add(&rtt, traffic->samples[age].rtt_ms);
    }
    canvas_box(frame->canvas, box, 6, COLOR_FIELD);
    draw_series(frame->canvas, &down, box_grown(box, -3), COLOR_WATER, 0.25);
    draw_series(frame->canvas, &rtt, box_grown(box, -3), COLOR_GOLD, 0);
}

/* Returns the next row. A value that is not known is NAN. */
static Box draw_row(const Frame *frame, Box row, const char *name, double value, const char *unit,
                    Color color) {
    char figure[48] = "–";
    if (!isnan(value)) snprintf(figure, sizeof figure, "%.*f %s", value < 100 ? 1 : 0, value, unit);
    Text text = text_line(frame->fonts, TEXT_NAME, figure);
    text_draw(frame->canvas, text_line(frame->fonts, TEXT_SMALL, name), (Point){row.x, row.y},
              COLOR_MUTED);
    text_draw(frame->canvas, text, (Point){row.x + row.width - text.width, row.y}, color);
    row.y += ROW_HEIGHT;
    return row;
}

void network_panel_draw(const Frame *frame) {
    const TrafficSample *latest = &frame->play->traffic.samples[0];
    const FreshetStats *stats = &frame->play->traffic.stats;
    Box panel = {frame->canvas->width - HUD_GAP - WIDTH, HUD_GAP, WIDTH, HEIGHT};
    canvas_box(frame->canvas, panel, HUD_CORNER, COLOR_PANEL);

    /* These come from the server, so on a silent link they are old. */
    bool known = play_link(frame->play) == LINK_UP;
    Box row = box_grown(panel, -PADDING);
    row = draw_row(frame, row, "Down", latest->down_kbit_per_s, "kbit/s", COLOR_WATER);
    row = draw_row(frame, row, "Up", latest->up_kbit_per_s, "kbit/s", COLOR_TEXT);
    row = draw_row(frame, row, "Allowed", known ? stats->allowed_kbit_per_s : NAN, "kbit/s",
                   COLOR_TEXT);
    row = draw_row(frame, row, "Round trip", known ? stats->rtt_ms : NAN, "ms", COLOR_GOLD);
    row = draw_row(frame, row, "Loss", known ? stats->loss_percent : NAN, "%",
                   stats->loss_percent >= 5 ? COLOR_BAD : COLOR_TEXT);
    draw_plot(frame,
              (Box){row.x, panel.y + HEIGHT - PADDING - PLOT_HEIGHT, row.width, PLOT_HEIGHT});
}
