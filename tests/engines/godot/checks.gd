extends SceneTree
## checks.gd -- CHECK ADDRESS: one check of the addon against mirror.c. It prints "passed".

const CROWD := 20

var _address := OS.get_cmdline_user_args()[1]
var _has_failed := false


func _initialize() -> void:
	await process_frame
	var finished: Variant = await call("check_" + OS.get_cmdline_user_args()[0])
	if finished and not _has_failed:
		print("passed")
	quit()


func expect(actual: Variant, wanted: Variant) -> void:
	if typeof(actual) != typeof(wanted) or actual != wanted:
		_has_failed = true
		push_error("%s is not %s" % [var_to_str(actual), var_to_str(wanted)])


func until(condition: Callable) -> void:
	while not condition.call():
		await process_frame


func new_client() -> FreshetClient:
	var client := FreshetClient.new()
	client.address = _address
	client.login_name = "Zoë %d" % randi()
	root.add_child(client)
	return client


func join(predict := Callable()) -> FreshetClient:
	var client := new_client()
	client.predict = predict
	await until(func() -> bool: return client.avatar != null)
	return client


func everything() -> Dictionary:
	return {
		"flag": true,
		"count": -999_999_999_999,
		"ratio": 1234567.125,
		"text": "Grüße 🌊 \"\n",
		"bytes": PackedByteArray([0, 255, 7]),
		"who": 5,
		"places": [{"x": 1.5, "y": -2.0}, {"x": 3.0, "y": 4.0}],
	}


func scene_of(node: Node) -> PackedScene:
	var script := GDScript.new()
	script.source_code = "extends Node\nvar entity: FreshetEntity\n@onready var id := entity.id"
	script.reload()
	node.set_script(script)
	var scene := PackedScene.new()
	scene.pack(node)
	node.free()
	return scene


func check_values() -> bool:
	var client := await join()
	expect([client.state, client.player_name], [FreshetClient.STATE_PLAYING, client.login_name])
	expect([client.schema.id, client.schema.version], ["mirror", 7])
	expect(client.schema.kinds.runner.speed, 100.0)
	expect(client.avatar.fields, {"strides": 0, "size": 1.75})
	expect([client.avatar.kind, client.avatar.owned], ["runner", true])
	expect(client.get_entity(client.avatar.id), client.avatar)
	expect(client.get_entity(1 << 40) == null, true)
	var message: Array = await client.message_received
	expect(message.slice(0, 2), ["tock", 0])

	var answer: FreshetAnswer = await client.call_command("echo", everything())
	expect([answer.ok, answer.value], [true, everything()])
	var vectors := [Vector2(1.5, -2), Vector2i(3, 4)]
	for places: Variant in [vectors, PackedVector2Array(vectors)]:
		answer = await client.call_command(&"echo", everything().merged({places = places}, true))
		expect(answer.value, everything())
	var empty := everything().merged({text = "", bytes = PackedByteArray(), places = []}, true)
	answer = await client.call_command("echo", empty)
	expect(answer.value, empty)

	answer = await client.call_command("refuse")
	expect([answer.ok, answer.code, answer.text, answer.value], [false, "rejected", "Nö", null])
	expect(client.send("refuse"), FreshetClient.RESULT_OK)
	expect(await client.rejected, "Nö")
	client.leave()
	expect((await client.closed)[0], "left")
	return true


func check_mistakes() -> bool:
	var client := new_client()
	expect(client.send("refuse"), FreshetClient.RESULT_OFFLINE)
	expect((await client.call_command("refuse")).code, "offline")
	await until(func() -> bool: return client.avatar != null)
	var ring := []
	ring.append(ring)
	var wide := []
	for depth in 30:
		wide = [wide, wide]
	var mistakes := [
		[ring, "too deeply"],
		[wide, "too large"],
		[{1: 2}, "keys"],
		[root, "can be sent"],
		[everything().merged({ratio = NAN}, true), "finite"],
		[everything().merged({flag = "yes"}, true), "flag"],
	]
	for mistake: Array in mistakes:
		expect(client.send("echo", mistake[0]), FreshetClient.RESULT_INVALID)
		expect(mistake[1] in client.error, true)
	ring.clear()
	expect((await client.call_command("wlak")).code, "invalid")
	client.game_version = -1
	expect(client.game_version, 0)

	var results := []
	var meddler := await join(func(_body: FreshetBody, _input: Dictionary) -> void:
		var self_client: FreshetClient = root.get_child(-1)
		self_client.poll()
		results.append_array([self_client.open(), self_client.hold({})]))
	await until(func() -> bool: return results.size() > 0)
	meddler.predict = Callable()
	expect(results.slice(0, 2), [FreshetClient.RESULT_INVALID, FreshetClient.RESULT_INVALID])
	expect((await meddler.call_command("echo", everything())).ok, true)
	return true


func check_options() -> bool:
	var client := new_client()
	client.game = "other"
	client.refused.connect(func(_code: String, _text: String) -> void: client.leave())
	var codes := []
	for trouble: Signal in [client.refused, client.closed]:
		trouble.connect(func(code: String, _text: String) -> void: codes.append(code))
	await client.closed
	expect([codes[0], client.state], ["version", FreshetClient.STATE_CLOSED])

	client.game = ""
	client.login_name = ""
	client.storage_path = "user://Spielstände/保存"
	client.open()
	await client.connected
	expect(client.login("later"), FreshetClient.RESULT_OK)
	expect(await client.welcomed, ["later", false])
	expect(DirAccess.get_files_at(client.storage_path).is_empty(), false)

	var idle := new_client()
	idle.autostart = false
	await process_frame
	await process_frame
	expect([idle.state, idle.avatar == null], [FreshetClient.STATE_CLOSED, true])
	return true


## Each `await` goes on inside a signal, and so in the middle of a poll.
func check_reopening() -> bool:
	var client := await join()
	var old := client.avatar
	await client.message_received
	var pending := client.call_command("echo", everything())
	client.login_name = "again"
	client.open()
	client.poll()
	expect([client.entities.size(), old.fields.size], [0, 1.75])
	expect((await pending).code, "reset")
	await until(func() -> bool: return client.avatar != null)

	root.remove_child(client)
	root.add_child(client)
	paused = true
	expect((await client.call_command("echo", everything())).ok, true)
	client.call_command("echo", everything())
	client.queue_free()
	await client.tree_exited
	await process_frame
	expect(old.kind, "runner")
	return true


func check_prediction() -> bool:
	var client := await join(func(body: FreshetBody, input: Dictionary) -> void:
		body.x += input.step
		body.fields.strides += int(input.step != 0)
		body.fields.size = 9.0)
	var changes := {}
	client.avatar.changed.connect(func(names: PackedStringArray) -> void: changes[names] = true)
	client.hold({step = 0.123})
	# A busy machine makes input late, so this waits for one run of ticks that were all right.
	var since := client.stats
	while client.stats.predicted_ticks < since.predicted_ticks + 60:
		await process_frame
		if client.stats.mispredicted_ticks > since.mispredicted_ticks or not changes:
			since = client.stats
	var avatar := client.avatar
	await until(func() -> bool: return avatar.shown.strides > avatar.fields.strides)
	expect([avatar.shown.size, changes.keys()], [1.75, [PackedStringArray(["strides"])]])
	await until(func() -> bool: return avatar.position.x > avatar.confirmed_position.x)
	return true


func check_spawners() -> bool:
	var client := await join()
	var flat := FreshetSpawner2D.new()
	var deep := FreshetSpawner3D.new()
	flat.scenes = {"runner": scene_of(Node2D.new())}
	deep.scenes["runner"] = scene_of(Node3D.new())
	flat.unit_size = 2
	deep.unit_size = 0.5
	flat.client = client
	deep.client = client
	root.add_child(flat)
	root.add_child(deep)
	await until(func() -> bool: return deep.get_child_count() == CROWD + 1)
	expect(flat.node_of(client.avatar).position, Vector2(1000, 1000))
	expect(deep.node_of(client.avatar).position, Vector3(250, 0, 250))
	expect(deep.node_of(client.avatar).get("id"), client.avatar.id)
	expect(deep.to_game(Vector3(1, 2, 3)), Vector3(2, 6, 4))
	expect(flat.to_game(flat.from_game(Vector3(1, 2, 3))), Vector2(1, 2))

	var other := await join(func(body: FreshetBody, _input: Dictionary) -> void:
		body.facing_radians = PI / 2)
	var id := other.avatar.id
	await until(func() -> bool: return flat.node_of(client.get_entity(id)) != null)
	var node := flat.node_of(client.get_entity(id))
	other.hold({step = 1})
	await until(func() -> bool: return node.position.x > 1010)

	# A facing along the game's y is down the screen, or along z.
	deep.client = other
	await until(func() -> bool:
		var own := deep.node_of(other.avatar)
		return own and own.basis.x.is_equal_approx(Vector3.BACK))
	flat.node_of(client.avatar).free()
	other.leave()
	var gone: Array = await flat.despawning
	expect([gone[0], gone[1].id], [node, id])
	await until(func() -> bool: return flat.get_child_count() == CROWD)
	flat.client = null
	await until(func() -> bool: return flat.get_child_count() == 0)
	return true


func check_leaks() -> bool:
	var counts := []
	for round in 3:
		var client := await join(func(_body: FreshetBody, _input: Dictionary) -> void: pass)
		for i in 10:
			await client.call_command("echo", everything())
			expect(client.visible_entities.size() > 0 and client.stats.synced, true)
		client.queue_free()
		await process_frame
		await process_frame
		var objects := Performance.get_monitor(Performance.OBJECT_COUNT)
		counts.append([objects, OS.get_static_memory_usage()])
	expect(counts[2][0], counts[1][0])
	expect(counts[2][1] - counts[1][1] < 1000, true)
	return true
