/* Where Godot loads the addon. */
#include "answer.h"
#include "body.h"
#include "client.h"
#include "entity.h"
#include "spawner.h"

#ifdef _WIN32
#define EXPORTED_FUNCTION __declspec(dllexport)
#else
#define EXPORTED_FUNCTION __attribute__((visibility("default")))
#endif

Godot godot;

static const Class *const classes[] = {&entity_class, &body_class,       &answer_class,
                                       &client_class, &spawner_2d_class, &spawner_3d_class,
                                       NULL};

static void initialize(void *data, GDExtensionInitializationLevel level) {
    (void)data;
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    Scope scope = scope_begin();
    for (size_t i = 0; classes[i]; i++) class_register(classes[i]);
    scope_end(scope);
}

static void deinitialize(void *data, GDExtensionInitializationLevel level) {
    (void)data;
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    Scope scope = scope_begin();
    for (size_t i = 0; classes[i]; i++)
        godot.classdb_unregister_extension_class(godot.library, native_name(classes[i]->name));
    scope_end(scope);
}

EXPORTED_FUNCTION GDExtensionBool freshet_godot_start(GDExtensionInterfaceGetProcAddress find,
                                                      GDExtensionClassLibraryPtr library,
                                                      GDExtensionInitialization *initialization);

GDExtensionBool freshet_godot_start(GDExtensionInterfaceGetProcAddress find,
                                    GDExtensionClassLibraryPtr library,
                                    GDExtensionInitialization *initialization) {
    bool has_all = true;
    godot.library = library;
#define FIND_FUNCTION(Type, name)                                                                  \
    godot.name = (GDExtensionInterface##Type)(void (*)(void))find(#name);                          \
    has_all &= godot.name != NULL;
    GODOT_FUNCTIONS(FIND_FUNCTION)
    *initialization = (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, NULL,
                                                  initialize, deinitialize};
    return has_all;
}
