/* What the library tells of the game, the view and the link, as dictionaries. */
#pragma once

#include "variant.h"

#include <freshet/client.h>

Variant describe_schema(const FreshetSchema *schema);
Variant describe_view(const FreshetView *view);
Variant describe_stats(const FreshetStats *stats);
