#include "spawner.h"

#include "client.h"
#include "entity.h"
#include "values.h"

typedef struct Spawner {
    Instance instance;
    Variant client, scenes;
    double unit_size;
    bool turns_nodes;
    Variant nodes; /* A dictionary, by FreshetEntity. A kind without a scene has false. */
    Variant position_name, rotation_name; /* Godot is slow to look a name up. */
} Spawner;

/* ---- Axes ---- */

static bool is_2d(const Spawner *spawner) {
    return spawner->instance.class == &spawner_2d_class;
}

/* Freshet's height is z and Godot's is y. The ground's y then goes along -z, which keeps the axes
 * right-handed. A flat game's y grows down the screen, and seen from above that is +z. */
static double z_per_y(const Spawner *spawner) {
    const Client *client = instance_of(spawner->client, &client_class);
    return client && client->is_flat ? 1 : -1;
}

static Variant local_position(const Spawner *spawner, FreshetPoint at) {
    double size = spawner->unit_size;
    if (is_2d(spawner))
        return variant_from(TYPE(VECTOR2), (float[]){(float)(at.x * size), (float)(at.y * size)});
    return from_point((FreshetPoint){at.x * size, at.z * size, at.y * size * z_per_y(spawner)});
}

static Variant local_rotation(const Spawner *spawner, FreshetRotation turn) {
    double hand = -z_per_y(spawner);
    return from_rotation((FreshetRotation){hand * turn.x, hand * turn.z, -turn.y, turn.w});
}

static Variant from_game(void *self, const Variant *args) {
    return local_position(self, to_point(args[0]));
}

static Variant to_game(void *self, const Variant *args) {
    const Spawner *spawner = self;
    FreshetPoint at = to_point(args[0]);
    double size = spawner->unit_size;
    if (is_2d(spawner))
        return variant_from(TYPE(VECTOR2), (float[]){(float)(at.x / size), (float)(at.y / size)});
    return from_point((FreshetPoint){at.x / size, at.z / size * z_per_y(spawner), at.y / size});
}

/* ---- Nodes ---- */

static void place(const Spawner *spawner, Variant node, FreshetPose pose) {
    set(node, spawner->position_name, local_position(spawner, pose.position));
    if (!spawner->turns_nodes) return;
    set(node, spawner->rotation_name,
        is_2d(spawner) ? from_float(pose.facing_radians) : local_rotation(spawner, pose.rotation));
}

static void spawn(Spawner *spawner, const Entity *entity) {
    Variant key = from_instance(entity), scene = get(spawner->scenes, entity->kind);
    set(spawner->nodes, key, from_bool(false));
    if (!is_a(scene, "PackedScene")) return;
    Variant node = call(scene, "instantiate", NO_ARGS);
    if (!is_a(node, spawner->instance.class->parent)) {
        report(is_2d(spawner) ? "a FreshetSpawner2D needs scenes whose root is a Node2D"
                              : "a FreshetSpawner3D needs scenes whose root is a Node3D");
        if (to_object(node)) call(node, "queue_free", NO_ARGS);
        return;
    }
    set(spawner->nodes, key, node);
    set(node, from_text("entity"), key);
    place(spawner, node, entity->pose);
    call(from_instance(spawner), "add_child", ARGS(node));
    emit(spawner, "spawned", ARGS(node, key));
}

static void despawn_missing(Spawner *spawner, Variant visible) {
    Variant entities = call(spawner->nodes, "keys", NO_ARGS);
    for (int64_t i = 0, count = size_of(entities); i < count; i++) {
        Scope scope = scope_begin();
        Variant key = get(entities, from_int(i));
        const Entity *entity = instance_of(key, &entity_class);
        if (instance_of(get(visible, from_int((int64_t)entity->id)), &entity_class) != entity) {
            Variant node = get(spawner->nodes, key);
            call(spawner->nodes, "erase", ARGS(key));
            if (to_object(node)) emit(spawner, "despawning", ARGS(node, key));
            if (to_object(node)) call(node, "queue_free", NO_ARGS);
        }
        scope_end(scope);
    }
}

/* A node that a script has freed stays away for as long as its entity is visible. */
static Variant update(void *self, const Variant *args) {
    (void)args;
    Spawner *spawner = self;
    const Client *client = instance_of(spawner->client, &client_class);
    Variant visible = client ? borrow(client->visible) : construct(TYPE(DICTIONARY), NO_ARGS);
    despawn_missing(spawner, visible);
    Variant entities = call(visible, "values", NO_ARGS);
    for (int64_t i = 0, count = size_of(entities); i < count; i++) {
        Scope scope = scope_begin();
        Variant key = get(entities, from_int(i)), node = get(spawner->nodes, key);
        const Entity *entity = instance_of(key, &entity_class);
        if (type_of(node) == TYPE(NIL))
            spawn(spawner, entity);
        else if (to_object(node))
            place(spawner, node, entity->pose);
        scope_end(scope);
    }
    return NIL;
}

static Variant node_of(void *self, const Variant *args) {
    Variant node = get(((Spawner *)self)->nodes, args[0]);
    return to_object(node) ? node : NIL;
}

/* ---- The classes ---- */

static void follow_client(void *self, Variant client) {
    Spawner *spawner = self;
    if (to_object(client) == to_object(spawner->client)) return;
    despawn_missing(spawner, construct(TYPE(DICTIONARY), NO_ARGS));
    Variant polled = from_text("polled"), method = method_of(self, "_update_nodes");
    if (instance_of(spawner->client, &client_class))
        call(spawner->client, "disconnect", ARGS(polled, method));
    if (instance_of(client, &client_class)) call(client, "connect", ARGS(polled, method));
}

static void start(void *self) {
    Spawner *spawner = self;
    spawner->unit_size = 1;
    spawner->turns_nodes = true;
    keep(&spawner->nodes, construct(TYPE(DICTIONARY), NO_ARGS));
    keep(&spawner->position_name, from_name("position"));
    keep(&spawner->rotation_name, from_name(is_2d(spawner) ? "rotation" : "quaternion"));
    keep(&spawner->scenes,
         construct(TYPE(DICTIONARY),
                   ARGS(spawner->scenes, from_int(TYPE(STRING)), from_name(""), NIL,
                        from_int(TYPE(OBJECT)), from_name("PackedScene"), NIL)));
}

static void finish(void *self) {
    Spawner *spawner = self;
    keep(&spawner->nodes, NIL);
    keep(&spawner->position_name, NIL);
    keep(&spawner->rotation_name, NIL);
}

static const Property properties[] = {
    {{"client", TYPE(OBJECT), "FreshetClient"},
     MEMBER(Spawner, client),
     EXPORTED,
     .before_set = follow_client},
    {{"scenes", TYPE(DICTIONARY), "String;PackedScene"}, MEMBER(Spawner, scenes), EXPORTED},
    {{"unit_size", TYPE(FLOAT)}, MEMBER(Spawner, unit_size), EXPORTED},
    {{"turns_nodes", TYPE(BOOL)}, MEMBER(Spawner, turns_nodes), EXPORTED},
    {{0}}};

/* clang-format off */
#define ENTITY {"entity", TYPE(OBJECT), "FreshetEntity"}
#define SPAWNER_CLASS(class_name, Node, VECTOR) {                                                  \
    class_name, Node, sizeof(Spawner), properties,                                                 \
    (const Method[]){                                                                              \
        {"node_of", node_of, {"", TYPE(OBJECT), Node}, {ENTITY}},                                  \
        {"from_game", from_game, {"", VECTOR}, {{"point", TYPE(VECTOR3)}}},                        \
        {"to_game", to_game, {"", VECTOR}, {{"local_point", VECTOR}}},                             \
        {"_update_nodes", update},                                                                 \
        {0}},                                                                                      \
    (const Signal[]){                                                                              \
        {"spawned", {{"node", TYPE(OBJECT), Node}, ENTITY}},                                       \
        {"despawning", {{"node", TYPE(OBJECT), Node}, ENTITY}},                                    \
        {0}},                                                                                      \
    .start = start, .finish = finish}
/* clang-format on */

const Class spawner_2d_class = SPAWNER_CLASS("FreshetSpawner2D", "Node2D", TYPE(VECTOR2));
const Class spawner_3d_class = SPAWNER_CLASS("FreshetSpawner3D", "Node3D", TYPE(VECTOR3));
