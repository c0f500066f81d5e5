extends Node2D

const RADIUS := 16.0

## The spawner sets this before _ready.
var entity: FreshetEntity

@onready var label: Label = $Name


func _ready() -> void:
	label.text = entity.fields.name


func _process(_delta: float) -> void:
	queue_redraw()


func _draw() -> void:
	var hue := float(label.text.hash() % 360) / 360
	if entity.owned:
		draw_circle(Vector2.ZERO, RADIUS + 3, Color.WHITE, true, -1, true)
	draw_circle(Vector2.ZERO, RADIUS, Color.from_hsv(hue, 0.6, 0.95), true, -1, true)
	draw_circle(Vector2.from_angle(entity.facing_radians) * 9, 4, Color.BLACK, true, -1, true)
