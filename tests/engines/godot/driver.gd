extends SceneTree
## Runs a project's main scene, and prints what its spawner shows as freshet-client --headless would.
## A line of stdin is a command as OP|JSON, or one of the actions in `_obey`.

var client: FreshetClient
var _spawner: Node
var _printed := {}
var _reader := Thread.new()


func _initialize() -> void:
	Engine.print_to_stdout = true
	var scene: PackedScene = load(ProjectSettings.get_setting("application/run/main_scene"))
	root.add_child(scene.instantiate())
	client = root.find_children("*", "FreshetClient", true, false)[0]
	_spawner = client.get_parent().get_node("Spawner")
	client.welcomed.connect(func(_name: String, resumed: bool) -> void:
		_print("reconnected" if resumed else "welcome"))
	client.message_received.connect(func(op: String, value: Variant, _tick: int) -> void:
		_print("message", {op = op, data = value}))
	client.reconnecting.connect(_print.bind("reconnecting").unbind(2))
	client.reset.connect(_print.bind("reset").unbind(1))
	client.closed.connect(func(code: String, _text: String) -> void: quit(int(code != "left")))
	_spawner.despawning.connect(func(_node: Node, entity: FreshetEntity) -> void:
		_printed.erase(entity.id)
		_print("leave", {id = entity.id}))
	_reader.start(_read)


func _finalize() -> void:
	_reader.wait_to_finish()


func _process(_delta: float) -> bool:
	for entity in client.visible_entities:
		var node: Node = _spawner.node_of(entity)
		if not node:
			continue
		var at: Variant = _spawner.to_game(node.position)
		var line := {id = entity.id, kind = entity.kind, fields = entity.shown, x = at.x, y = at.y}
		if node is Node3D:
			line.merge({z = at.z, node = [node.position.x, node.position.y, node.position.z]})
		if _printed.get(entity.id) != str(line):
			_printed[entity.id] = str(line)
			_print("update", line)
	return false


func _print(event: String, members := {}) -> void:
	print(JSON.stringify(members.merged({event = event}), "", false, true))


func _read() -> void:
	var line := OS.read_string_from_stdin()
	while line:
		_obey.call_deferred(line.get_slice("|", 0), JSON.parse_string(line.split("|", true, 1)[1]))
		line = OS.read_string_from_stdin()
	client.leave.call_deferred()


func _obey(op: String, value: Variant) -> void:
	match op:
		"!down", "!up":
			var key := InputEventKey.new()
			key.keycode = OS.find_keycode_from_string(value)
			key.pressed = op == "!down"
			Input.parse_input_event(key)
		"!click":
			for is_down: bool in [true, false]:
				var click := InputEventMouseButton.new()
				click.button_index = MOUSE_BUTTON_LEFT
				click.position = Vector2(root.size) / 2 + Vector2(value.x, value.y)
				click.pressed = is_down
				Input.parse_input_event(click)
		"!stats":
			_print("stats", client.stats)
		"!screenshot":
			await RenderingServer.frame_post_draw
			var image := root.get_texture().get_image()
			image.save_png(value)
			_spawner.hide()
			await RenderingServer.frame_post_draw
			var middle := image.get_size() / 2
			var behind := root.get_texture().get_image().get_pixelv(middle)
			_spawner.show()
			_print("screenshot", {covers_middle = image.get_pixelv(middle) != behind})
		_:
			client.send(op, value)
