-- luajit walk.lua [HOST:PORT]
-- Logs in to the default game, says hello, walks to (130, 140) and leaves.
local ffi = require("ffi")
local C = require("freshet")

local client = ffi.gc(
  C.freshet_client_create(ffi.new("FreshetClientOptions", { address = arg[1], name = "lua" })),
  C.freshet_client_destroy
)

local function send(op, json)
  if C.freshet_client_send_json(client, op, json) ~= C.FRESHET_OK then
    error(ffi.string(C.freshet_client_error(client)))
  end
end

local function handle(event)
  if event.type == C.FRESHET_EVENT_WELCOME and not event.resumed then
    print("welcome, " .. ffi.string(C.freshet_client_name(client)))
    send("say", '"hello"')
    send("set-dst", '{"x": 130, "y": 140}')
  elseif event.type == C.FRESHET_EVENT_ENTER then
    print("sees " .. ffi.string(C.freshet_client_field(client, event.entity, "name").as.string))
  elseif event.type == C.FRESHET_EVENT_MESSAGE then
    print("hears " .. ffi.string(C.freshet_member(event.value, "text").as.string))
  elseif event.type == C.FRESHET_EVENT_REFUSED or event.type == C.FRESHET_EVENT_CLOSED then
    print(ffi.string(event.text))
    os.exit(ffi.string(event.name) == "left" and 0 or 1)
  end
end

-- In LÖVE this is love.update, without the wait.
while true do
  C.freshet_client_wait(client, 20)
  local event = C.freshet_client_poll(client)
  while event ~= nil do
    handle(event)
    event = C.freshet_client_poll(client)
  end
  local me = C.freshet_client_entity(client, C.freshet_client_view(client).avatar)
  if me ~= nil and me.confirmed.position.x == 130 and me.confirmed.position.y == 140 then
    C.freshet_client_leave(client)
  end
end
