#include "native-client/program/window/world/scene.h"

#include "native-client/program/window/draw/theme.h"
#include "native-client/program/window/play/roles.h"
#include "native-client/program/window/world/figures.h"
#include "native-client/program/window/world/ground.h"

#include <math.h>
#include <stdio.h>

enum {
    DETAILED_MAX = 250, /* With more on screen, others lose their faces and name tags. */
    CAPTION_REACH_UNITS = 100,
    TAG_HEIGHT = 17,
    BUBBLE_WIDTH_MAX = 190,
    BUBBLE_MS = 6000,
    BUBBLE_FADE_MS = 300,
    DOT_SPACING_UNITS = 13,
    DOTS_MAX = 400
};

/* The player's own go on top, so that they are never lost in a crowd. Portals lie on the
 * ground. */
static int compare_depth(const void *left, const void *right) {
    const FreshetEntityState *a = left, *b = right;
    if (a->owned != b->owned) return a->owned - b->owned;
    int layers_apart = !roles_portal_zone(a) - !roles_portal_zone(b);
    if (layers_apart) return layers_apart;
    if (a->pose.position.y != b->pose.position.y)
        return a->pose.position.y < b->pose.position.y ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static FreshetEntityState on_plan(const Camera *camera, FreshetEntityState entity) {
    entity.pose.position = camera_to_plan(camera, entity.pose.position);
    entity.pose.destination = camera_to_plan(camera, entity.pose.destination);
    return entity;
}

static void gather_visible(Scene *scene, FreshetClient *client) {
    scene->visible.count = 0;
    for (size_t i = 0; i < freshet_client_visible_count(client); i++) {
        const Camera *camera = &scene->camera;
        FreshetEntityState entity = on_plan(camera, *freshet_client_visible_at(client, i));
        Box near =
            box_grown(camera->sees, 2 * entity.kind->radius * camera->scale + CAPTION_REACH_UNITS);
        if (!roles_is_hidden(entity.kind) && box_contains(near, entity.pose.position))
            ARRAY_PUSH(scene->visible, entity);
    }
    if (scene->visible.count)
        qsort(scene->visible.items, scene->visible.count, sizeof(FreshetEntityState),
              compare_depth);
}

static void draw_destination(Pen world, FreshetPose pose, double time_s) {
    /* From the far end, so that the dots stay put as the avatar passes them. */
    double dx = pose.position.x - pose.destination.x, dy = pose.position.y - pose.destination.y;
    int dots = (int)(hypot(dx, dy) / DOT_SPACING_UNITS);
    for (int i = MAX(dots - DOTS_MAX, 1); i <= dots; i++) {
        Point dot = point_towards(pose.destination, atan2(dy, dx), i * DOT_SPACING_UNITS);
        pen_oval(world, RGBA(0xFFFFFF, 0xC0), dot.x, dot.y, 1.75, 1.75);
    }
    figure_flag(pen_moved(world, pose.destination.x, pose.destination.y), time_s);
}

static Pen pen_for(const Camera *camera, const FreshetEntityState *entity) {
    Pen pen = pen_moved(camera->world, entity->pose.position.x, entity->pose.position.y);
    pen.size *= entity->kind->radius * camera->scale / FIGURE_RADIUS;
    return pen;
}

typedef struct Signpost {
    char text[128];
} Signpost;

static Signpost signpost_to(const char *zone) {
    Signpost signpost;
    snprintf(signpost.text, sizeof signpost.text, "To %s", zone);
    return signpost;
}

static void draw_figure(Pen pen, const FreshetEntityState *entity, bool detailed, double time_s) {
    const char *label = roles_label(entity), *zone = roles_portal_zone(entity);
    if (entity->owned) figure_own_ring(pen);
    if (zone)
        figure_portal(pen, signpost_to(zone).text, time_s);
    else if (!label)
        figure_token(pen, entity->kind->name, &entity->pose);
    else if (detailed || entity->owned)
        figure_creature(pen, label, &entity->pose, time_s);
    else
        figure_distant(pen, label, &entity->pose);
}

static void draw_tag(const Frame *frame, Pen pen, const FreshetEntityState *entity) {
    const char *label = roles_label(entity), *zone = roles_portal_zone(entity);
    if (!label && !zone) return;
    Text name = text_line(frame->fonts, TEXT_NAME, zone ? signpost_to(zone).text : label);
    Point foot = pen_point(pen, 0, zone ? -PORTAL_HEIGHT : -FIGURE_HEIGHT);
    Box tag = {foot.x - name.width / 2 - 7, foot.y - TAG_HEIGHT, name.width + 14, TAG_HEIGHT};
    canvas_box(frame->canvas, tag, TAG_HEIGHT,
               entity->owned ? COLOR_GOLD : color_faded(COLOR_PANEL, 0.8));
    text_draw_in(frame->canvas, name, tag, entity->owned ? COLOR_INK : COLOR_TEXT);
}

static void draw_bubble(const Frame *frame, Pen pen, const FreshetEntityState *entity) {
    Micros since = frame->now - MILLIS(BUBBLE_MS);
    const char *label = roles_label(entity);
    const ChatLine *line = label ? chat_said_by(&frame->play->chat, label, since) : NULL;
    if (!line) return;
    double opacity = to_millis(line->at - since) / BUBBLE_FADE_MS;
    Color paper = color_faded(COLOR_PAPER, opacity);
    Text speech = text_wrapped(frame->fonts, TEXT_BODY, line->text, BUBBLE_WIDTH_MAX);

    Point tip = pen_point(pen, 0, -FIGURE_HEIGHT);
    tip.y -= TAG_HEIGHT + 3;
    Box bubble = box_grown(
        (Box){tip.x - speech.width / 2, tip.y - 14 - speech.height, speech.width, speech.height},
        8);
    /* A speaker near the top edge is better covered than cut off. */
    bubble.y = tip.y > 0 ? MAX(bubble.y, 2) : bubble.y;
    PEN_POLYGON(((Pen){frame->canvas, tip, 1}), paper, {-7, -7}, {7, -7}, {0, 0});
    canvas_box(frame->canvas, bubble, 10, paper);
    text_draw_in(frame->canvas, speech, bubble, color_faded(COLOR_INK, opacity));
}

static void draw_entities(const Scene *scene, const Frame *frame) {
    const FreshetEntityState *entities = scene->visible.items;
    size_t count = scene->visible.count;
    bool detailed = count <= DETAILED_MAX;
    const Camera *camera = &scene->camera;
    for (size_t i = 0; i < count; i++)
        draw_figure(pen_for(camera, &entities[i]), &entities[i], detailed, to_seconds(frame->now));
    for (size_t i = 0; i < count; i++)
        if (detailed || entities[i].owned || roles_portal_zone(&entities[i]))
            draw_tag(frame, pen_for(camera, &entities[i]), &entities[i]);
    for (size_t i = 0; i < count; i++)
        draw_bubble(frame, pen_for(camera, &entities[i]), &entities[i]);
}

void scene_draw(Scene *scene, const Frame *frame) {
    FreshetClient *client = frame->play->client;
    FreshetView view = *freshet_client_view(client);
    canvas_clear(frame->canvas, COLOR_SEA);
    scene->camera = camera_follow(client, frame->canvas);
    if (view.world_size.x <= 0) return;

    ground_draw(&scene->camera, scene->camera.plan_size);
    const FreshetEntityState *avatar = freshet_client_entity(client, view.avatar);
    if (avatar && avatar->pose.walking)
        draw_destination(scene->camera.world, on_plan(&scene->camera, *avatar).pose,
                         to_seconds(frame->now));
    gather_visible(scene, client);
    draw_entities(scene, frame);
}

void scene_free(Scene *scene) {
    free(scene->visible.items);
}
