/* Held input often comes from a device that overshoots, such as an analogue stick. */
#pragma once

#include "protocol/values/conform.h"

/* As value_conform, but a number outside its range becomes the nearer end. */
bool value_conform_clamped(const FreshetField *field, FreshetValue value, Arena *arena,
                           FreshetValue *out, Failure *failure);
