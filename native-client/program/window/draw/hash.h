/* Repeatable randomness, from 0 up to 1. It matches the web page's, so that a player has the same
 * face in both. */
#pragma once

#include <stdint.h>

double hash_cell(int32_t x, int32_t y, uint32_t seed);
double hash_text(const char *utf8, uint32_t seed);
