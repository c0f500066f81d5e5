/* Freshet's values as Godot's, and back. */
#pragma once

#include "variant.h"

#include <freshet/value.h>

Variant from_value(FreshetValue value);
Variant from_point(FreshetPoint point);
Variant from_rotation(FreshetRotation turn);

/* Of a Vector2 or a Vector3. */
FreshetPoint to_point(Variant vector);

/* Returns NULL, or why there is no such value. */
const char *to_value(Variant variant, FreshetValue *value);
