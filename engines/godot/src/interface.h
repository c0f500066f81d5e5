/* The functions of Godot that the addon uses. */
#pragma once

#include <gdextension_interface.h>
#include <stdbool.h>

#define GODOT_FUNCTIONS(DO)                                                                        \
    DO(ClassdbConstructObject2, classdb_construct_object2)                                         \
    DO(ClassdbGetMethodBind, classdb_get_method_bind)                                              \
    DO(ClassdbRegisterExtensionClass5, classdb_register_extension_class5)                          \
    DO(ClassdbRegisterExtensionClassIntegerConstant,                                               \
       classdb_register_extension_class_integer_constant)                                          \
    DO(ClassdbRegisterExtensionClassMethod, classdb_register_extension_class_method)               \
    DO(ClassdbRegisterExtensionClassProperty, classdb_register_extension_class_property)           \
    DO(ClassdbRegisterExtensionClassSignal, classdb_register_extension_class_signal)               \
    DO(ClassdbUnregisterExtensionClass, classdb_unregister_extension_class)                        \
    DO(GetVariantFromTypeConstructor, get_variant_from_type_constructor)                           \
    DO(GetVariantToTypeConstructor, get_variant_to_type_constructor)                               \
    DO(GetVariantGetInternalPtrFunc, variant_get_ptr_internal_getter)                              \
    DO(GlobalGetSingleton, global_get_singleton)                                                   \
    DO(ObjectGetInstanceBinding, object_get_instance_binding)                                      \
    DO(ObjectGetInstanceFromId, object_get_instance_from_id)                                       \
    DO(ObjectMethodBindPtrcall, object_method_bind_ptrcall)                                        \
    DO(ObjectSetInstance, object_set_instance)                                                     \
    DO(ObjectSetInstanceBinding, object_set_instance_binding)                                      \
    DO(PackedByteArrayOperatorIndex, packed_byte_array_operator_index)                             \
    DO(PackedByteArrayOperatorIndexConst, packed_byte_array_operator_index_const)                  \
    DO(PrintError, print_error)                                                                    \
    DO(RefSetObject, ref_set_object)                                                               \
    DO(StringNameNewWithUtf8Chars, string_name_new_with_utf8_chars)                                \
    DO(StringNewWithUtf8Chars, string_new_with_utf8_chars)                                         \
    DO(StringToUtf8Chars, string_to_utf8_chars)                                                    \
    DO(VariantCall, variant_call)                                                                  \
    DO(VariantCanConvertStrict, variant_can_convert_strict)                                        \
    DO(VariantConstruct, variant_construct)                                                        \
    DO(VariantDestroy, variant_destroy)                                                            \
    DO(VariantGet, variant_get)                                                                    \
    DO(VariantGetObjectInstanceId, variant_get_object_instance_id)                                 \
    DO(VariantGetPtrDestructor, variant_get_ptr_destructor)                                        \
    DO(VariantGetType, variant_get_type)                                                           \
    DO(VariantNewCopy, variant_new_copy)                                                           \
    DO(VariantSet, variant_set)

typedef struct Godot {
    GDExtensionClassLibraryPtr library;
#define DECLARE_FUNCTION(Type, name) GDExtensionInterface##Type name;
    GODOT_FUNCTIONS(DECLARE_FUNCTION)
} Godot;

extern Godot godot;
