/* It is balanced by weight, which the counts give for free. */
#include "server/store/tree.h"

#include <stdbool.h>

/* The only whole numbers for which one rotation on each level restores the balance. */
enum {
    SIDE_RATIO_MAX = 3,
    INNER_RATIO_MAX = 2
};

static size_t count_of(const TreeNode *node) {
    return node ? node->count : 0;
}

static size_t weight_of(const TreeNode *node) {
    return count_of(node) + 1;
}

static void recount(TreeNode *node) {
    node->count = count_of(node->sides[0]) + 1 + count_of(node->sides[1]);
}

/* The child on that side takes its parent's place. */
static void lift(TreeNode **link, bool side) {
    TreeNode *parent = *link, *child = parent->sides[side];
    parent->sides[side] = child->sides[!side];
    child->sides[!side] = parent;
    recount(parent);
    recount(child);
    *link = child;
}

static void rebalance(TreeNode **link) {
    TreeNode *node = *link;
    bool side = count_of(node->sides[1]) > count_of(node->sides[0]);
    const TreeNode *heavy = node->sides[side];
    recount(node);
    if (!heavy || weight_of(heavy) <= SIDE_RATIO_MAX * weight_of(node->sides[!side])) return;
    const TreeNode *inner = heavy->sides[!side];
    if (inner && weight_of(inner) >= INNER_RATIO_MAX * weight_of(heavy->sides[side]))
        lift(&node->sides[side], !side);
    lift(link, side);
}

void tree_insert(TreeNode **root, TreeNode *node, TreeOrder *order, const void *wanted) {
    if (*root) {
        tree_insert(&(*root)->sides[order(wanted, *root) > 0], node, order, wanted);
        rebalance(root);
    } else {
        *node = (TreeNode){.count = 1};
        *root = node;
    }
}

static TreeNode *take_first(TreeNode **link) {
    TreeNode *node = *link;
    if (!node->sides[0]) {
        *link = node->sides[1];
        return node;
    }
    TreeNode *first = take_first(&node->sides[0]);
    rebalance(link);
    return first;
}

void tree_remove(TreeNode **root, TreeOrder *order, const void *wanted) {
    TreeNode *node = *root;
    int difference = order(wanted, node);
    if (difference) {
        tree_remove(&node->sides[difference > 0], order, wanted);
    } else if (node->sides[1]) {
        TreeNode *next = take_first(&node->sides[1]);
        *next = *node;
        *root = next;
    } else {
        *root = node->sides[0];
        return;
    }
    rebalance(root);
}

TreeNode *tree_find(TreeNode *root, TreeOrder *order, const void *wanted) {
    for (int difference; root && (difference = order(wanted, root));)
        root = root->sides[difference > 0];
    return root;
}

size_t tree_count_before(const TreeNode *root, TreeOrder *order, const void *wanted) {
    size_t count = 0;
    while (root) {
        bool is_after = order(wanted, root) > 0;
        if (is_after) count += weight_of(root->sides[0]);
        root = root->sides[is_after];
    }
    return count;
}

TreeNode *tree_at(TreeNode *root, size_t index) {
    while (root && index != count_of(root->sides[0])) {
        bool is_after = index > count_of(root->sides[0]);
        if (is_after) index -= weight_of(root->sides[0]);
        root = root->sides[is_after];
    }
    return root;
}

void tree_free(TreeNode *root, void (*release)(void *node)) {
    if (!root) return;
    tree_free(root->sides[0], release);
    tree_free(root->sides[1], release);
    release(root);
}
