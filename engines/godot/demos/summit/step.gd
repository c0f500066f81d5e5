extends RefCounted
## How a climber moves: the server's step.c, line for line. Lengths are whole steps of the world's
## resolution, and times are ticks, so Vector3i holds them exactly.

enum Sort { PLAIN, CHECKPOINT, SPRING }

const TICK_RATE := 60
const METRE := 256.0
const GRAVITY := 2
const RUN_SPEED := 30
const GROUND_GRIP := 6
const AIR_GRIP := 3
const JUMPS := 2
const JUMP_SPEED := 48
const JUMP_WISH_TICKS := 8
const SPRING_SPEED := 80
const DASH_SPEED := 72
const DASH_TICKS := 10
const DASH_CYCLE_TICKS := 70
const FOOT_RADIUS := 80
const SPIRE_RADIUS := 900
const FALL_DEPTH := 1536
const PAUSE_TICKS := 30
const IN_AIR := -1
const PREDICTED_FIELDS: Array[String] = [
	"ground", "checkpoint", "jumps_left", "jump_wish", "dash", "stun", "jump_held"
]


class Platform:
	var home: Vector3i
	var velocity: Vector3i
	var radius: int
	var ticks: int
	var sort: Sort

	## From an item of the event `course`.
	func _init(item: Dictionary) -> void:
		home = Vector3i(item.home.x, item.home.y, item.home.z)
		velocity = Vector3i(item.velocity.x, item.velocity.y, item.velocity.z)
		radius = item.radius
		ticks = item.ticks
		sort = item.sort

	func at(tick: int) -> Vector3i:
		var half := ticks + PAUSE_TICKS
		var phase := (tick & 0xFFFFFFFF) % (2 * half)
		return home + velocity * clampi(phase if phase < half else half + ticks - phase, 0, ticks)


var course: Array[Platform] = []

var position: Vector3i
var velocity: Vector3i
var ground: int
var checkpoint: int
var jumps_left: int
var jump_wish: int
var dash: int
var stun: int
var jump_held: bool


## The hook for FreshetClient.predict.
func predict(body: FreshetBody, input: Dictionary) -> void:
	if course.is_empty():
		return
	var speed_scale := METRE / TICK_RATE
	position = _steps(body.x, body.y, body.z, METRE)
	velocity = _steps(body.velocity_x, body.velocity_y, body.velocity_z, speed_scale)
	for field in PREDICTED_FIELDS:
		set(field, body.fields[field])

	body.teleported = step(input, body.tick)

	body.x = position.x / METRE
	body.y = position.y / METRE
	body.z = position.z / METRE
	body.velocity_x = velocity.x / speed_scale
	body.velocity_y = velocity.y / speed_scale
	body.velocity_z = velocity.z / speed_scale
	for field in PREDICTED_FIELDS:
		body.fields[field] = get(field)
	if not stun and (input.x or input.y):
		body.facing_radians = atan2(input.y, input.x)


## Brings the climber from the tick before to `tick`. True if it fell, and is at its checkpoint.
func step(input: Dictionary, tick: int) -> bool:
	jump_wish = maxi(jump_wish - 1, 0)
	dash = maxi(dash - 1, 0)
	stun = maxi(stun - 1, 0)
	var z_before := position.z
	_steer(input.x, input.y, input.dash, _ground_velocity(tick))
	_jump(input.jump)
	_move()
	_land(z_before, tick)

	if position.z > course[checkpoint].home.z - FALL_DEPTH:
		return false
	position = course[checkpoint].home
	velocity = Vector3i.ZERO
	return true


static func _steps(x: float, y: float, z: float, scale: float) -> Vector3i:
	return Vector3i(roundi(x * scale), roundi(y * scale), roundi(z * scale))


static func _is_within(offset: Vector3i, radius: int) -> bool:
	return offset.x * offset.x + offset.y * offset.y <= radius * radius


func _is_dashing() -> bool:
	return dash > DASH_CYCLE_TICKS - DASH_TICKS


func _ground_velocity(tick: int) -> Vector3i:
	if ground == IN_AIR:
		return Vector3i.ZERO
	return course[ground].at(tick) - course[ground].at(tick - 1)


## The push stays in two floats, since a Vector2 would round its length to 32 bits.
func _steer(x: float, y: float, wants_dash: bool, carried: Vector3i) -> void:
	var push := sqrt(x * x + y * y)
	if ground != IN_AIR:
		velocity.z = carried.z
	if stun and ground == IN_AIR:
		return
	if wants_dash and push > 0 and not dash and not stun:
		dash = DASH_CYCLE_TICKS
		velocity = Vector3i(int(x * DASH_SPEED / push), int(y * DASH_SPEED / push), 0)
	if _is_dashing():
		return
	var speed := 0.0 if stun else RUN_SPEED / maxf(push, 1)
	var grip := AIR_GRIP if ground == IN_AIR else GROUND_GRIP
	velocity.x += clampi(carried.x + int(x * speed) - velocity.x, -grip, grip)
	velocity.y += clampi(carried.y + int(y * speed) - velocity.y, -grip, grip)


func _jump(is_pressed: bool) -> void:
	if is_pressed and not jump_held:
		jump_wish = JUMP_WISH_TICKS
	jump_held = is_pressed
	if not jump_wish or not jumps_left or stun:
		return
	jump_wish = 0
	jumps_left -= 1
	ground = IN_AIR
	velocity.z = maxi(velocity.z, JUMP_SPEED)


func _move() -> void:
	if position.z < course[-1].home.z and _is_within(position + velocity, SPIRE_RADIUS):
		velocity.x = 0
		velocity.y = 0
	if ground == IN_AIR and not _is_dashing():
		velocity.z -= GRAVITY
	position += velocity


func _land(z_before: int, tick: int) -> void:
	ground = IN_AIR
	for i in course.size():
		var platform := course[i]
		var top := platform.at(tick)
		if not _is_within(position - top, platform.radius + FOOT_RADIUS):
			continue
		var top_before := platform.at(tick - 1).z
		if z_before < top_before or position.z > top.z:
			continue
		var springs := platform.sort == Sort.SPRING
		position.z = top.z
		velocity.z = SPRING_SPEED if springs else top.z - top_before
		ground = IN_AIR if springs else i
		jumps_left = JUMPS - 1 if springs else JUMPS
		if platform.sort == Sort.CHECKPOINT:
			checkpoint = i
