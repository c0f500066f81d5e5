extends Node3D
## A race up a spire. Run it as: godot --path . -- [ADDRESS] [--name NAME]

const Step := preload("step.gd")
const HINT := "Arrows run · Space jumps, twice · Shift dashes · F throws at the nearest rival"
const COLORS: Array[Color] = [Color("58a848"), Color("d9ad35"), Color("e0558e")]
const MOVING_COLOR := Color("3a9fc9")
const THICKNESS := 0.4
const CHEST := Vector3(0, 0, 0.6)

var _step := Step.new()
var _heading_radians := PI / 2

@onready var client: FreshetClient = $Client
@onready var spawner: FreshetSpawner3D = $Spawner
@onready var platforms: Node3D = $Platforms
@onready var spire: MeshInstance3D = $Spire
@onready var camera: Camera3D = $Camera
@onready var status: Label = $Status


func _ready() -> void:
	var args := OS.get_cmdline_user_args()
	if args and not args[0].begins_with("--"):
		client.address = args[0]
	client.login_name = args[-1] if "--name" in args else "godot-%d" % randi_range(100, 999)
	client.predict = _step.predict
	client.message_received.connect(_on_message)
	for trouble: Signal in [client.refused, client.reconnecting, client.closed]:
		trouble.connect(func(_code: String, text: String) -> void: status.text = text)


func _process(delta: float) -> void:
	var avatar := client.avatar
	if not avatar or _step.course.is_empty():
		return
	_move_platforms(client.view.tick)
	_follow(avatar.position, delta)
	_hold()
	if client.state == FreshetClient.STATE_PLAYING:
		status.text = "%s\n%s" % [_standing(avatar), HINT]


## A press may be over before the next frame, so it goes out at once.
func _unhandled_key_input(event: InputEvent) -> void:
	_hold()
	if (event as InputEventKey).keycode == KEY_F and event.is_pressed() and client.avatar:
		_throw(client.avatar)


func _hold() -> void:
	var keys := Input.get_vector("ui_down", "ui_up", "ui_right", "ui_left")
	var push := keys.rotated(_heading_radians)
	var jumps := Input.is_key_pressed(KEY_SPACE)
	client.hold({x = push.x, y = push.y, jump = jumps, dash = Input.is_key_pressed(KEY_SHIFT)})


func _throw(avatar: FreshetEntity) -> void:
	var nearest: FreshetEntity = null
	var least := INF
	for rival in client.visible_entities:
		var distance := rival.position.distance_to(avatar.position)
		if rival.kind == "climber" and not rival.owned and distance < least:
			nearest = rival
			least = distance
	if nearest:
		var aim := nearest.position + CHEST
		client.send("throw", {x = aim.x, y = aim.y, z = aim.z, rival = nearest.id})


func _standing(avatar: FreshetEntity) -> String:
	for entity in client.entities:
		if entity.kind == "board" and entity.fields.winner:
			return "%s has won" % entity.fields.winner
	return "Platform %d of %d" % [avatar.fields.stage + 1, _step.course.size()]


## The camera looks along the spiral, from outside it.
func _follow(at: Vector3, delta: float) -> void:
	var along := atan2(at.y, at.x) + 0.6 * PI
	_heading_radians = lerp_angle(_heading_radians, along, 1 - exp(-3 * delta))
	var back := -9 * Vector2.from_angle(_heading_radians)
	camera.position = spawner.from_game(at + Vector3(back.x, back.y, 5.5))
	camera.look_at(spawner.from_game(at + CHEST))


## Platforms are drawn at the avatar's tick, so that it stands where it seems to.
func _move_platforms(tick: float) -> void:
	for i in _step.course.size():
		var platform := _step.course[i]
		var top := Vector3(platform.at(int(tick))).lerp(platform.at(int(tick) + 1), fmod(tick, 1))
		var disc: Node3D = platforms.get_child(i)
		disc.position = spawner.from_game(top / Step.METRE) + Vector3.DOWN * THICKNESS / 2


func _on_message(op: String, value: Variant, _tick: int) -> void:
	if op != "course":
		return
	_step.course.clear()
	for disc in platforms.get_children():
		disc.free()
	for item: Dictionary in value:
		_step.course.append(Step.Platform.new(item))
		platforms.add_child(_new_disc(_step.course[-1]))
	var height := (spire.mesh as CylinderMesh).height
	spire.position.y = _step.course[-1].home.z / Step.METRE - THICKNESS - height / 2


func _new_disc(platform: Step.Platform) -> MeshInstance3D:
	var material := StandardMaterial3D.new()
	material.albedo_color = MOVING_COLOR if platform.ticks else COLORS[platform.sort]
	var mesh := CylinderMesh.new()
	mesh.top_radius = platform.radius / Step.METRE
	mesh.bottom_radius = 0.9 * mesh.top_radius
	mesh.height = THICKNESS
	mesh.radial_segments = 32
	mesh.rings = 0
	mesh.material = material
	var disc := MeshInstance3D.new()
	disc.mesh = mesh
	return disc
