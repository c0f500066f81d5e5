/* Files that are never served, since a site's folder is often the one that the server runs in. */
#pragma once

#include <stdbool.h>

/* Why the file must stay private, or NULL. `real_path` lies in `real_folder`, and neither has a
 * link in it. */
const char *secret_kind(const char *real_folder, const char *real_path, int fd);

/* Both are real paths. A folder is not inside itself. */
bool path_is_inside(const char *path, const char *folder);
