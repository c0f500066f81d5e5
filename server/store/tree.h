/* A balanced search tree that counts, so that it also finds an item's index, and the item at an
 * index. Items embed a node. NULL is an empty tree, and no two items of a tree are equal. */
#pragma once

#include <stddef.h>

typedef struct TreeNode {
    struct TreeNode *sides[2];
    size_t count; /* Of this node and all below it. */
} TreeNode;

/* As strcmp: where what `wanted` describes stands against the node's item. */
typedef int TreeOrder(const void *wanted, const TreeNode *node);

/* In both, `wanted` describes the item. The first needs it absent, and the second present. */
void tree_insert(TreeNode **root, TreeNode *node, TreeOrder *order, const void *wanted);
void tree_remove(TreeNode **root, TreeOrder *order, const void *wanted);

TreeNode *tree_find(TreeNode *root, TreeOrder *order, const void *wanted);
size_t tree_count_before(const TreeNode *root, TreeOrder *order, const void *wanted);
TreeNode *tree_at(TreeNode *root, size_t index); /* NULL past the end. */

void tree_free(TreeNode *root, void (*release)(void *node));
