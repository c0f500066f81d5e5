extends Node3D

## The spawner sets this before _ready.
var entity: FreshetEntity

@onready var body: MeshInstance3D = $Body
@onready var label: Label3D = $Name


func _ready() -> void:
	label.text = entity.fields.name
	var material := StandardMaterial3D.new()
	material.albedo_color = Color.from_hsv(float(label.text.hash() % 360) / 360, 0.7, 0.9)
	body.material_override = material
