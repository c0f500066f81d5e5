/* FreshetBody: the avatar, while a script's step advances it by a tick. */
#pragma once

#include "class.h"

#include <freshet/client.h>

extern const Class body_class;

void body_step(FreshetBody *native, FreshetValue input, Variant step);
