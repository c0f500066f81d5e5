#include "gateway/classic/view.h"

#include "protocol/values/json.h"
#include "protocol/values/value.h"

#include <string.h>

/* Exact for eighths of a unit, and many times faster than printf. */
static void write_thousandths(Buffer *out, double number) {
    int64_t thousandths = llround(fabs(number) * 1000);
    if (number < 0 && thousandths) buffer_append_text(out, "-");
    json_write_int(out, thousandths / 1000);
    int64_t rest = thousandths % 1000;
    if (rest) buffer_append_text(out, ".");
    for (; rest; rest = rest % 100 * 10) *buffer_extend(out, 1) = (uint8_t)('0' + rest / 100);
}

static void write_point(Buffer *out, FreshetPoint point) {
    buffer_append_text(out, "{\"X\":");
    write_thousandths(out, point.x);
    buffer_append_text(out, ",\"Y\":");
    write_thousandths(out, point.y);
    if (point.z != 0) {
        buffer_append_text(out, ",\"Z\":");
        write_thousandths(out, point.z);
    }
    buffer_append_text(out, "}");
}

/* Rounded as the server rounds it on arrival, so that the angle does not twitch then. */
static double steady_angle(double radians, const Space *space) {
    return facing_radians(facing_from_radians(radians, space));
}

static void write_character(Buffer *out, Bytes name, FreshetPose pose, double speed) {
    json_write_string(out, name);
    buffer_append_text(out, ":{\"Pos\":");
    write_point(out, pose.position);
    buffer_append_text(out, ",\"Dst\":");
    write_point(out, pose.destination);
    buffer_append_text(out, ",\"Angle\":");
    write_thousandths(out, pose.facing_radians);
    buffer_append_text(out, ",\"Speed\":");
    write_thousandths(out, speed);
    buffer_append_text(out, ",\"Name\":");
    json_write_string(out, name);
    buffer_append_text(out, "}");
}

static FreshetValue label_of(const Replicated *entity) {
    const FreshetKind *kind = entity->state.kind;
    const FreshetField *label = field_with_role(kind->fields, FRESHET_ROLE_LABEL);
    bool hidden = kind->role && !strcmp(kind->role, FRESHET_ROLE_HIDDEN);
    return label && !hidden ? entity->fields[label - kind->fields] : freshet_none();
}

bool view_write(Buffer *out, const Replica *replica, Tick tick) {
    bool moving = false;
    const char *separator = "";
    buffer_append_text(out, "{\"Characters\":{");
    for (size_t i = 0; i < replica->entities.count; i++) {
        const Replicated *entity = replica->entities.items[i];
        FreshetValue label = label_of(entity);
        if (label.type != FRESHET_STRING) continue;
        FreshetPose pose = motion_pose(&entity->motion, tick, &replica->space);
        pose.facing_radians = steady_angle(pose.facing_radians, &replica->space);
        moving |= pose.speed > 0;
        buffer_append_text(out, separator);
        write_character(out, value_bytes(label), pose, entity->state.kind->speed);
        separator = ",";
    }
    buffer_append_text(out, "},\"Error\":\"\"}");
    return moving;
}

void view_write_error(Buffer *out, const char *text) {
    buffer_append_text(out, "{\"Characters\":null,\"Error\":");
    json_write_string(out, text_bytes(text));
    buffer_append_text(out, "}");
}
