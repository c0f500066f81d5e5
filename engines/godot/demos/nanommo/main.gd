extends Node2D
## Walk about and chat. Run it as: godot --path . -- [ADDRESS] [--name NAME]

const GRID := 100
const CHAT_LINES := 6

var _chat: Array[String] = []

@onready var client: FreshetClient = $Client
@onready var spawner: FreshetSpawner2D = $Spawner
@onready var camera: Camera2D = $Camera
@onready var status: Label = $Hud/Status
@onready var lines: Label = $Hud/Chat/Lines
@onready var entry: LineEdit = $Hud/Chat/Entry


func _ready() -> void:
	var args := OS.get_cmdline_user_args()
	if args and not args[0].begins_with("--"):
		client.address = args[0]
	client.login_name = args[-1] if "--name" in args else "godot-%d" % randi_range(100, 999)
	client.message_received.connect(_on_message)
	client.rejected.connect(_add_line)
	client.announced.connect(_add_line)
	for trouble: Signal in [client.refused, client.reconnecting, client.closed]:
		trouble.connect(func(_code: String, text: String) -> void: status.text = text)
	entry.text_submitted.connect(_say)


func _process(_delta: float) -> void:
	camera.position = spawner.from_game(client.view.center)
	queue_redraw()
	if client.state != FreshetClient.STATE_PLAYING:
		return
	var stats := client.stats
	status.text = "%s · %d online · %.0f ms" % [client.player_name, stats.players, stats.rtt_ms]
	var direction := Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")
	client.hold(Vector2.ZERO if entry.has_focus() else direction)


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		entry.release_focus()
		var local := spawner.make_input_local(click) as InputEventMouseButton
		client.send("set-dst", spawner.to_game(local.position))
	elif event.is_action_pressed("ui_text_submit"):
		entry.grab_focus()


func _draw() -> void:
	var size: Vector3 = client.view.world_size
	draw_rect(Rect2(0, 0, size.x, size.y), Color("1d3b34"))
	for x in range(0, int(size.x), GRID):
		draw_line(Vector2(x, 0), Vector2(x, size.y), Color("2b5248"))
	for y in range(0, int(size.y), GRID):
		draw_line(Vector2(0, y), Vector2(size.x, y), Color("2b5248"))


func _say(text: String) -> void:
	if text and client.send("say", text) != FreshetClient.RESULT_OK:
		_add_line(client.error)
		return
	entry.clear()
	entry.release_focus()


func _on_message(op: String, value: Variant, _tick: int) -> void:
	if op == "say":
		_add_line("%s: %s" % [value.from, value.text])


func _add_line(line: String) -> void:
	_chat.append(line)
	_chat = _chat.slice(-CHAT_LINES)
	lines.text = "\n".join(_chat)
