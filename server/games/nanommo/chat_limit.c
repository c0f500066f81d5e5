/* Everybody in view pays for a line with their link, so a speaker gets a quarter of 16 kbit/s. */
#include "zones.h"

#include <string.h>

enum {
    BYTES_PER_SECOND = 512,
    BURST_BYTES = 8 * 1024,
    LINES_PER_SECOND = 16,
    LINE_HEADER_BYTES = 12,
    LINE_BYTES_MIN = BYTES_PER_SECOND / LINES_PER_SECOND
};

bool chat_limit_charge(FreshetPlayer player, size_t text_bytes) {
    Traveller *traveller = freshet_player_data(player);
    uint64_t earned_bytes =
        freshet_tick(player.server) * BYTES_PER_SECOND / FRESHET_TICKS_PER_SECOND;
    uint64_t owed_bytes =
        traveller->chat_spent_bytes > earned_bytes ? traveller->chat_spent_bytes - earned_bytes : 0;
    size_t line_bytes = LINE_HEADER_BYTES + strlen(freshet_player_name(player)) + text_bytes;
    owed_bytes += line_bytes > LINE_BYTES_MIN ? line_bytes : LINE_BYTES_MIN;
    if (owed_bytes > BURST_BYTES) {
        freshet_reject(player,
                       "Nothing was said: chat is limited to 16 lines and 512 bytes a second");
        return false;
    }
    traveller->chat_spent_bytes = earned_bytes + owed_bytes;
    return true;
}
