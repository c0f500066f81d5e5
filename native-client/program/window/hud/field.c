#include "native-client/program/window/hud/parts.h"

#include <math.h>

enum {
    PADDING = 12
};

void field_draw(const Frame *frame, Box box, const Editor *editor, const char *placeholder) {
    const Canvas *canvas = frame->canvas;
    canvas_box(canvas, box, 10, COLOR_WATER);
    canvas_box(canvas, box_grown(box, -1.5), 8.5, RGB(0x131F24));

    Editor shown = *editor;
    editor_type(&shown, frame->play->composition.text, EDITOR_BYTES_MAX);
    bool empty = !shown.text[0];
    Text text = text_line(frame->fonts, TEXT_BODY, empty ? placeholder : shown.text);
    Box inside = {box.x + PADDING, box.y, box.width - 2 * PADDING, box.height};
    double typed_width = empty ? 0 : text.width;
    Point at = {inside.x + fmin(inside.width - typed_width, 0),
                box.y + (box.height - text.height) / 2};
    canvas_clip(canvas, &inside);
    text_draw(canvas, text, at, empty ? COLOR_MUTED : COLOR_TEXT);
    canvas_clip(canvas, NULL);

    if (frame->now % SECONDS(1) < MILLIS(600))
        canvas_box(canvas, (Box){at.x + typed_width - 1, at.y - 1, 2, text.height + 2}, 1,
                   COLOR_GOLD);
}
