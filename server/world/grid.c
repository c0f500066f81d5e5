#include "server/world/grid.h"

#include "support/numbers.h"

#include <assert.h>

enum {
    LANES = 4,
    QUARTERS = 4,
    MASK_BITS = 32,
    OCCUPANTS_MAX = 64, /* Only a cell of the least size holds more. */
    OCCUPANTS_TO_JOIN = OCCUPANTS_MAX / 2,
    HALF_SIDE_MIN = 32,
    DEPTH_MAX = 32 /* Each level takes a bit of a coordinate. */
};

/* Searches test four points at once, in floats, and then check exactly the few that pass. */
typedef float Floats __attribute__((vector_size(LANES * sizeof(float))));
typedef uint32_t Masks __attribute__((vector_size(LANES * sizeof(uint32_t))));

static const float FLOAT_MARGIN = 0x1p-16F;
static const float GAP = 0x1p40F; /* As an x, it is beyond any search. */

typedef struct Occupant {
    float x, y;
    Entity *entity;
} Occupant;

/* Positions are repeated here, so that a search reads no entity. A float holds one exactly. */
typedef struct Occupants {
    Floats x, y;
    Entity *entities[LANES];
} Occupants;

/* It reaches from `half_side` before its center to just short of `half_side` after it. */
typedef struct Cell {
    Point center;
    int32_t half_side;
    uint32_t population;   /* Its own occupants. */
    struct Cell *quarters; /* If it has them, it has no occupants of its own. */
    Occupants *occupants;  /* Its own room, unless there are too many for that. */
    struct Cell *parent;
    uint64_t kinds; /* A bit for each kind that is here, and perhaps for some that have left. */
    uint32_t used, capacity; /* Of `occupants`. Gaps count as used. */
    bool has_stale_kinds;
    Occupants room[OCCUPANTS_MAX / LANES];
} Cell;

/* Kinds lie in one array, so only those that are 64 apart share a bit. */
static uint64_t bit_of(const FreshetKind *kind) {
    return UINT64_C(1) << ((uintptr_t)kind / sizeof *kind % 64);
}

static unsigned quarter_of(const Cell *cell, Point point) {
    return (point.x >= cell->center.x) + 2 * (point.y >= cell->center.y);
}

/* ---- Changing ---- */

static void start_cell(Cell *cell, Point center, int32_t half_side, Cell *parent) {
    cell->center = center;
    cell->half_side = half_side;
    cell->parent = parent;
    cell->occupants = cell->room;
    cell->capacity = OCCUPANTS_MAX;
}

Grid grid_create(Point bounds) {
    int32_t half_side = HALF_SIDE_MIN;
    while (2 * half_side <= MAX(bounds.x, bounds.y)) half_side *= 2;
    return (Grid){.half_side = half_side};
}

void grid_free(Grid *grid) {
    assert(!grid->root || (!grid->root->population && !grid->root->quarters));
    free(grid->root);
}

static Occupant occupant_at(const Occupants *groups, uint32_t index) {
    const Occupants *group = &groups[index / LANES];
    return (Occupant){group->x[index % LANES], group->y[index % LANES],
                      group->entities[index % LANES]};
}

static Occupant occupant_of(Entity *entity) {
    return (Occupant){(float)entity->position.x, (float)entity->position.y, entity};
}

static void seat(Cell *cell, uint32_t index, Occupant occupant) {
    Occupants *group = &cell->occupants[index / LANES];
    group->x[index % LANES] = occupant.x;
    group->y[index % LANES] = occupant.y;
    group->entities[index % LANES] = occupant.entity;
    occupant.entity->cell = cell;
    occupant.entity->index_in_cell = index;
}

/* Appends them without their gaps. They may lie in the cell's own memory. */
static void take_occupants(Cell *cell, const Occupants *groups, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (occupant_at(groups, i).x != GAP) seat(cell, cell->used++, occupant_at(groups, i));
}

static void rebuild(Cell *cell) {
    Occupants *former = cell->occupants;
    uint32_t count = cell->used;
    bool fits = cell->population < OCCUPANTS_MAX;
    cell->used = 0;
    cell->capacity = fits ? OCCUPANTS_MAX : 2 * cell->population / LANES * LANES;
    cell->occupants = fits ? cell->room : allocate(cell->capacity / LANES, sizeof *former);
    take_occupants(cell, former, count);
    if (former != cell->room) free(former);
}

static void occupy(Cell *cell, Entity *entity) {
    if (cell->used == cell->capacity) rebuild(cell);
    seat(cell, cell->used++, occupant_of(entity));
    cell->population++;
    cell->kinds |= bit_of(entity->kind);
}

static void split(Cell *cell) {
    int32_t half = cell->half_side / 2;
    cell->quarters = allocate(QUARTERS, sizeof(Cell));
    for (unsigned i = 0; i < QUARTERS; i++)
        start_cell(&cell->quarters[i],
                   (Point){cell->center.x + (i % 2 ? half : -half),
                           cell->center.y + (i / 2 ? half : -half)},
                   half, cell);
    for (uint32_t i = 0; i < cell->used; i++) {
        Occupant occupant = occupant_at(cell->occupants, i);
        if (occupant.x != GAP)
            occupy(&cell->quarters[quarter_of(cell, occupant.entity->position)], occupant.entity);
    }
    cell->used = cell->population = 0;
}

static bool can_join(const Cell *cell) {
    uint32_t population = 0;
    for (unsigned i = 0; i < QUARTERS; i++) {
        if (cell->quarters[i].quarters) return false;
        population += cell->quarters[i].population;
    }
    return population <= OCCUPANTS_TO_JOIN;
}

/* Quarters with so few use their own room. */
static void join(Cell *cell) {
    for (unsigned i = 0; i < QUARTERS; i++)
        take_occupants(cell, cell->quarters[i].room, cell->quarters[i].used);
    cell->population = cell->used;
    free(cell->quarters);
    cell->quarters = NULL;
    cell->has_stale_kinds = true;
}

void grid_insert(Grid *grid, Entity *entity) {
    if (!grid->root) {
        grid->root = NEW(Cell);
        start_cell(grid->root, (Point){grid->half_side, grid->half_side}, grid->half_side, NULL);
    }
    Cell *cell = grid->root;
    while (cell->quarters ||
           (cell->population == OCCUPANTS_MAX && cell->half_side > HALF_SIDE_MIN)) {
        if (!cell->quarters) split(cell);
        cell->kinds |= bit_of(entity->kind);
        cell = &cell->quarters[quarter_of(cell, entity->position)];
    }
    occupy(cell, entity);
}

/* It leaves a gap. To fill that would wait for memory twice, when many go at once. */
void grid_remove(Entity *entity) {
    Cell *cell = entity->cell;
    cell->occupants[entity->index_in_cell / LANES].x[entity->index_in_cell % LANES] = GAP;
    cell->has_stale_kinds = true;
    if (--cell->population <= MAX(cell->capacity / 8, OCCUPANTS_TO_JOIN) &&
        cell->occupants != cell->room)
        rebuild(cell);
    /* Quarters join at the latest when the last of them is down to its share. So most removals
     * read no other cell. */
    if (cell->population != OCCUPANTS_TO_JOIN / QUARTERS) return;
    for (cell = cell->parent; cell && can_join(cell); cell = cell->parent) join(cell);
}

void grid_prefetch_place(const Entity *entity) {
    __builtin_prefetch(&entity->cell->population);
    __builtin_prefetch(&entity->cell->has_stale_kinds);
    __builtin_prefetch(&entity->cell->room[entity->index_in_cell % OCCUPANTS_MAX / LANES]);
}

static bool contains(const Cell *cell, Point point) {
    uint32_t side = 2 * (uint32_t)cell->half_side;
    return (uint32_t)(point.x - cell->center.x + cell->half_side) < side &&
           (uint32_t)(point.y - cell->center.y + cell->half_side) < side;
}

void grid_move(Grid *grid, Entity *entity, Point to) {
    entity->position = to;
    if (contains(entity->cell, to)) {
        seat(entity->cell, entity->index_in_cell, occupant_of(entity));
        return;
    }
    /* Movers leave all the time, so their gaps go past the end, where no search meets them. */
    Cell *cell = entity->cell;
    Occupant last = occupant_at(cell->occupants, cell->used - 1);
    if (last.x != GAP) {
        seat(cell, entity->index_in_cell, last);
        entity->index_in_cell = --cell->used;
    }
    grid_remove(entity);
    grid_insert(grid, entity);
}

/* ---- Searching ---- */

typedef struct Search {
    Floats x, y, loose_least, loose_most;
    Point center;
    int64_t least, most; /* Squared distances. */
    Neighbors *found;
} Search;

static Floats all_lanes(float value) {
    return (Floats){value, value, value, value};
}

static uint32_t any_lane(Masks masks) {
    return masks[0] | masks[1] | masks[2] | masks[3];
}

static void set_reach(Search *search, int64_t distance_squared) {
    search->most = distance_squared;
    search->loose_most = all_lanes((float)distance_squared * (1 + FLOAT_MARGIN));
}

static Search search_of(Ring ring, Neighbors *found) {
    Search search = {.x = all_lanes((float)ring.center.x),
                     .y = all_lanes((float)ring.center.y),
                     .loose_least = all_lanes((float)squared(ring.inner) * (1 - FLOAT_MARGIN)),
                     .center = ring.center,
                     .least = squared(ring.inner),
                     .found = found};
    set_reach(&search, squared(ring.outer));
    return search;
}

/* The smallest cell that has all of the ring that is in the world. */
static Cell *cell_around(const Grid *grid, Ring ring) {
    Point low = {ring.center.x - ring.outer, ring.center.y - ring.outer};
    Point high = {ring.center.x + ring.outer, ring.center.y + ring.outer};
    Cell *cell = grid->root;
    while (cell->quarters && quarter_of(cell, low) == quarter_of(cell, high))
        cell = &cell->quarters[quarter_of(cell, low)];
    return cell;
}

static Floats magnitudes(Floats values) {
    return (Floats)((Masks)values & INT32_MAX);
}

static Floats squares_if_positive(Floats values) {
    return (Floats)((Masks)(values * values) & (Masks)(values > 0));
}

/* A bit for each quarter that the ring may touch. */
static uint32_t quarters_touched(const Cell *cell, const Search *search) {
    float half = (float)cell->half_side / 2;
    Floats x = magnitudes((float)cell->center.x + (Floats){-1, 1, -1, 1} * half - search->x);
    Floats y = magnitudes((float)cell->center.y + (Floats){-1, -1, 1, 1} * half - search->y);
    Floats nearest = squares_if_positive(x - half) + squares_if_positive(y - half);
    Floats farthest = (x + half) * (x + half) + (y + half) * (y + half);
    return any_lane((Masks)((nearest <= search->loose_most) & (farthest >= search->loose_least)) &
                    (Masks){1, 2, 4, 8});
}

/* A bit for each of `count` occupants that may be in the ring. */
static uint32_t occupants_touched(const Occupants *group, uint32_t count, const Search *search) {
    Masks touched = {0}, bits = {1, 2, 4, 8};
    for (const Occupants *end = group + (count + LANES - 1) / LANES; group < end; group++) {
        Floats x = group->x - search->x, y = group->y - search->y, away = x * x + y * y;
        touched |= (Masks)((away >= search->loose_least) & (away <= search->loose_most)) & bits;
        bits <<= LANES;
    }
    return any_lane(touched) & UINT32_MAX >> (MASK_BITS - count);
}

static void find_occupants(const Cell *cell, const Search *search) {
    Neighbors *found = search->found;
    ARRAY_RESERVE(*found, found->count + cell->population);
    Neighbor *next = found->items + found->count;
    for (uint32_t first = 0; first < cell->used; first += MASK_BITS) {
        const Occupants *groups = cell->occupants + first / LANES;
        for (uint32_t touched =
                 occupants_touched(groups, MIN(cell->used - first, MASK_BITS), search);
             touched; touched &= touched - 1) {
            unsigned index = (unsigned)__builtin_ctz(touched), lane = index % LANES;
            const Occupants *group = &groups[index / LANES];
            Point position = {(int32_t)group->x[lane], (int32_t)group->y[lane]};
            int64_t away = ground_distance_squared(position, search->center);
            *next = (Neighbor){group->entities[lane], away};
            next += away >= search->least && away <= search->most;
        }
    }
    found->count = (size_t)(next - found->items);
}

/* Every view does this in every turn, so it makes no calls. */
__attribute__((flatten)) void grid_find(const Grid *grid, Ring ring, Neighbors *found) {
    if (!grid->root) return;
    Search search = search_of(ring, found);
    const Cell *waiting[DEPTH_MAX * QUARTERS];
    waiting[0] = cell_around(grid, ring);
    for (size_t count = 1; count;) {
        const Cell *cell = waiting[--count];
        if (!cell->quarters) {
            find_occupants(cell, &search);
            continue;
        }
        uint32_t touched = quarters_touched(cell, &search);
        for (; touched; touched &= touched - 1) {
            waiting[count] = &cell->quarters[__builtin_ctz(touched)];
            prefetch(waiting[count++], 2 * (size_t)CACHE_LINE_BYTES);
        }
    }
}

/* Height only adds to a distance, so what the ground has ruled out stays out. */
static void add_heights(const Search *search, size_t first) {
    Neighbors *found = search->found;
    size_t kept = first;
    for (size_t i = first; i < found->count; i++) {
        Neighbor neighbor = found->items[i];
        neighbor.distance_squared += squared(neighbor.entity->position.z - search->center.z);
        if (neighbor.distance_squared <= search->most) found->items[kept++] = neighbor;
    }
    found->count = kept;
}

static void find_matches(Cell *cell, const Search *search, const NearestQuery *query) {
    const FreshetKind *kind = query->kind;
    Neighbors *found = search->found;
    size_t kept = found->count;
    find_occupants(cell, search);
    if (query->counts_height) add_heights(search, kept);
    if (!kind) return;
    for (size_t i = kept; i < found->count; i++)
        if (found->items[i].entity->kind == kind) found->items[kept++] = found->items[i];
    found->count = kept;

    /* With one bit, there is nothing to learn unless the cell is empty. */
    if (!cell->has_stale_kinds || (cell->kinds == bit_of(kind) && cell->population)) return;
    cell->has_stale_kinds = false;
    cell->kinds = 0;
    for (uint32_t i = 0; i < cell->used; i++)
        if (occupant_at(cell->occupants, i).x != GAP)
            cell->kinds |= bit_of(occupant_at(cell->occupants, i).entity->kind);
}

/* The nearest quarter goes first, and whenever enough are found the search narrows to them. */
static void find_nearest(Cell *cell, Search *search, const NearestQuery *query) {
    size_t count = query->count;
    if (query->kind && !(cell->kinds & bit_of(query->kind))) return;
    if (!cell->quarters) {
        Neighbors *found = search->found;
        find_matches(cell, search, query);
        if (found->count / 2 < count) return;
        neighbors_select(found, count - 1);
        found->count = count;
        set_reach(search, found->items[count - 1].distance_squared);
        return;
    }
    cell->kinds = 0;
    for (unsigned i = 0; i < QUARTERS; i++) {
        unsigned index = quarter_of(cell, search->center) ^ i;
        if (quarters_touched(cell, search) >> index & 1)
            find_nearest(&cell->quarters[index], search, query);
        cell->kinds |= cell->quarters[index].kinds;
    }
}

void grid_find_nearest(Grid *grid, const NearestQuery *query, Neighbors *found) {
    Search search = search_of(query->disc, found);
    found->count = 0;
    if (query->count && grid->root) find_nearest(cell_around(grid, query->disc), &search, query);
    neighbors_sort(found);
    found->count = MIN(found->count, query->count);
}

/* ---- Ordering ---- */

static int compare_neighbors(const void *left, const void *right) {
    const Neighbor *a = left, *b = right;
    if (a->distance_squared != b->distance_squared)
        return a->distance_squared < b->distance_squared ? -1 : 1;
    return (a->entity->id > b->entity->id) - (a->entity->id < b->entity->id);
}

void neighbors_sort(Neighbors *neighbors) {
    if (neighbors->count > 1)
        qsort(neighbors->items, neighbors->count, sizeof(Neighbor), compare_neighbors);
}

/* Quickselect. */
void neighbors_select(Neighbors *neighbors, size_t count) {
    Neighbor *items = neighbors->items;
    ptrdiff_t low = 0, high = (ptrdiff_t)neighbors->count - 1, boundary = (ptrdiff_t)count;
    while (low < high) {
        Neighbor pivot = items[low + (high - low) / 2];
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (compare_neighbors(&items[left], &pivot) < 0) left++;
            while (compare_neighbors(&items[right], &pivot) > 0) right--;
            if (left > right) break;
            Neighbor nearer = items[right];
            items[right--] = items[left];
            items[left++] = nearer;
        }
        if (right < boundary) low = left;
        if (boundary < left) high = right;
    }
}
