#include "protocol/rotation.h"

enum {
    FACING_STEPS = 65536,
    PARTS = 4,
    INDEX_BITS = 2,
    PART_BITS = 10,
    PART_ZERO = 511 /* So zero is exact, and an upright entity does not lean. */
};

uint16_t facing_from_radians(double radians, const Space *space) {
    unsigned dropped_bits = facing_dropped_bits(space);
    double turns = remainder(radians, 2 * M_PI) / (2 * M_PI);
    return (uint16_t)((uint16_t)lround(turns * (FACING_STEPS >> dropped_bits)) << dropped_bits);
}

double facing_radians(uint16_t facing) {
    return (facing > FACING_STEPS / 2 ? facing - FACING_STEPS : facing) * (2 * M_PI / FACING_STEPS);
}

/* A quaternion and its negative are one rotation, so the largest part needs no sign. */
PackedRotation rotation_pack(FreshetRotation unit) {
    double parts[PARTS] = {unit.x, unit.y, unit.z, unit.w};
    unsigned largest = 0, shift = INDEX_BITS;
    for (unsigned i = 1; i < PARTS; i++)
        if (fabs(parts[i]) > fabs(parts[largest])) largest = i;
    double scale = copysign(PART_ZERO * M_SQRT2, parts[largest]);
    PackedRotation packed = largest;
    for (unsigned i = 0; i < PARTS; i++) {
        if (i == largest) continue;
        packed |= (uint32_t)(lround(parts[i] * scale) + PART_ZERO) << shift;
        shift += PART_BITS;
    }
    return packed;
}

FreshetRotation rotation_unpack(PackedRotation packed) {
    double parts[PARTS], rest = 1;
    unsigned largest = packed % PARTS, shift = INDEX_BITS;
    for (unsigned i = 0; i < PARTS; i++) {
        if (i == largest) continue;
        parts[i] =
            ((int)((packed >> shift) % (1 << PART_BITS)) - PART_ZERO) / (PART_ZERO * M_SQRT2);
        rest -= parts[i] * parts[i];
        shift += PART_BITS;
    }
    parts[largest] = sqrt(fmax(rest, 0));
    FreshetRotation rotation = {parts[0], parts[1], parts[2], parts[3]};
    if (rest < 0) rotation_normalize(&rotation); /* No server sends such a one. */
    return rotation;
}

bool rotation_normalize(FreshetRotation *rotation) {
    FreshetRotation given = *rotation;
    double length = hypot(hypot(given.x, given.y), hypot(given.z, given.w));
    if (!isnormal(length)) return false;
    *rotation =
        (FreshetRotation){given.x / length, given.y / length, given.z / length, given.w / length};
    return true;
}

FreshetRotation rotation_between(FreshetRotation from, FreshetRotation to, double fraction) {
    double dot = from.x * to.x + from.y * to.y + from.z * to.z + from.w * to.w;
    double kept = copysign(1 - fraction, dot);
    FreshetRotation mixed = {from.x * kept + to.x * fraction, from.y * kept + to.y * fraction,
                             from.z * kept + to.z * fraction, from.w * kept + to.w * fraction};
    return rotation_normalize(&mixed) ? mixed : to;
}

FreshetRotation rotation_from_facing(double radians) {
    return (FreshetRotation){.z = sin(radians / 2), .w = cos(radians / 2)};
}

double rotation_facing_radians(FreshetRotation rotation) {
    double x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    return atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z));
}
