extends SceneTree
## Plays tests/vectors/summit.json with the demo's step, and prints the state after each leg.

const Step := preload("res://step.gd")


func _initialize() -> void:
	var path := OS.get_cmdline_user_args()[0]
	var vectors: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(path))
	var step := Step.new()
	for item: Dictionary in vectors.course:
		step.course.append(Step.Platform.new(item))
	var states := []
	for run: Dictionary in vectors.runs:
		for key: String in run.from:
			var value: Variant = run.from[key]
			step.set(key, Vector3i(value.x, value.y, value.z) if value is Dictionary else value)
		var tick: int = run.tick
		for leg: Dictionary in run.legs:
			for i in int(leg.ticks):
				tick += 1
				step.step(leg.controls, tick)
			states.append(_state(step, leg.to.keys()))
	print(JSON.stringify(states))
	quit()


func _state(step: Step, keys: Array) -> Dictionary:
	var state := {}
	for key: String in keys:
		var value: Variant = step.get(key)
		state[key] = {x = value.x, y = value.y, z = value.z} if value is Vector3i else value
	return state
