#include "body.h"

#include "values.h"

typedef struct Body {
    Instance instance;
    FreshetBody native;
    Variant fields;
} Body;

void body_step(FreshetBody *native, FreshetValue input, Variant step) {
    Body *body = instance_new(&body_class);
    body->native = *native;
    keep(&body->fields, from_value(native->fields));
    call(step, "call", ARGS(from_instance(body), from_value(input)));
    *native = body->native;

    /* The library takes only the predicted fields, and only values that fit them. */
    for (uint32_t i = 0; i < native->fields.length; i++) {
        const char *name = native->fields.as.items[i].name;
        FreshetValue value;
        if (!to_value(get(body->fields, from_text(name)), &value))
            freshet_body_set(native, name, value);
    }
}

/* GDScript's float has 64 bits and its Vector3 only 32, which would make the replay inexact. */
static const Property properties[] = {
    {{"x", TYPE(FLOAT)}, MEMBER(Body, native.position.x), WRITABLE},
    {{"y", TYPE(FLOAT)}, MEMBER(Body, native.position.y), WRITABLE},
    {{"z", TYPE(FLOAT)}, MEMBER(Body, native.position.z), WRITABLE},
    {{"velocity_x", TYPE(FLOAT)}, MEMBER(Body, native.velocity.x), WRITABLE},
    {{"velocity_y", TYPE(FLOAT)}, MEMBER(Body, native.velocity.y), WRITABLE},
    {{"velocity_z", TYPE(FLOAT)}, MEMBER(Body, native.velocity.z), WRITABLE},
    {{"facing_radians", TYPE(FLOAT)}, MEMBER(Body, native.facing_radians), WRITABLE},
    {{"teleported", TYPE(BOOL)}, MEMBER(Body, native.teleported), WRITABLE},
    {{"fields", TYPE(DICTIONARY)}, MEMBER(Body, fields), WRITABLE},
    {{"entity", TYPE(INT)}, MEMBER(Body, native.entity)},
    {{"tick", TYPE(INT)}, MEMBER(Body, native.tick)},
    {{"replay", TYPE(BOOL)}, MEMBER(Body, native.replay)},
    {{0}}};

const Class body_class = {"FreshetBody", "RefCounted", sizeof(Body), properties};
