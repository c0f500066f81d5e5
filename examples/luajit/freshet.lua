-- Loads libfreshet-client through LuaJIT's FFI, which is also LÖVE's. The declarations come from
-- the headers themselves, so they cannot disagree with the library.
local ffi = require("ffi")

local include = os.getenv("FRESHET_INCLUDE") or "/usr/include"

for _, name in ipairs({ "value", "schema", "client" }) do
  local file = assert(io.open(include .. "/freshet/" .. name .. ".h"))
  -- The FFI has no preprocessor.
  local declarations = file:read("*a")
    :gsub("#ifdef __cplusplus.-#endif", "")
    :gsub("\\\n", "")
    :gsub("\n#[^\n]*", "")
    :gsub("FRESHET_API", "")
  file:close()
  ffi.cdef(declarations)
end

return ffi.load("freshet-client")
