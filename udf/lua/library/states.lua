-- Turns the states of aggregates into bytes and back, so that they can go to another thread or to disk.

local parts = ...
local ffi = require "ffi"
local values, tables, fail = parts.values, parts.tables, parts.bridge.fail
local getmetatable, next, rawequal, setmetatable, type = getmetatable, next, rawequal, setmetatable, type

-- LuaJIT's own encoding refuses tables that are nested more deeply, and each level of ours takes two.
local deepest = 45

-- Whether LuaJIT's own encoding keeps all of it.
local function is_plain(value, depth)
  local kind = type(value)
  if kind ~= "table" then return kind == "number" or kind == "string" or kind == "boolean" or kind == "nil" end
  if getmetatable(value) or depth > deepest then return false end
  for key, member in next, value do
    if type(key) ~= "string" and type(key) ~= "number" then return false end
    if type(member) ~= "number" and not is_plain(member, depth + 1) then return false end
  end
  return true
end

-- Any other state is first made plain: each table or object becomes a record that starts with what it is.
local function flatten(value, depth)
  if type(value) == "table" then
    if depth > deepest then fail "the state is nested too deeply, or holds itself" end
    local shape, record = tables.shape_of(value), { getmetatable(value) and "object" or "table", false }
    if shape then
      record[1] = shape.names and "named" or shape.width and "sized" or "null_keys"
      record[2] = shape.names or shape.width or flatten(shape.null_keys, depth + 1)
    elseif getmetatable(value) and depth > 0 then
      fail "a table within the state has a metatable, which cannot be saved"
    end
    for key, member in next, value do
      record[#record + 1] = flatten(key, depth + 1)
      record[#record + 1] = flatten(member, depth + 1)
    end
    return record
  end
  if is_plain(value) then return value end
  if rawequal(value, tables.null) then return { "null" } end
  if ffi.istype(values.Long, value) then return { "long", value.value } end
  if ffi.istype(values.Decimal, value) then return { "decimal", tostring(value) } end
  if ffi.istype(values.Time, value) then return { "time", values.time_bytes(value) } end
  if ffi.istype("int64_t", value) or ffi.istype("uint64_t", value) then return value end
  fail("the state holds a %s, which cannot be saved", type(value))
end

local objects = {
  null = function() return tables.null end,
  long = values.long_object,
  decimal = values.decimal_object,
  time = values.time_object,
}

local function unflatten(record, init)
  if type(record) ~= "table" then return record end
  local kind, detail = record[1], record[2]
  if objects[kind] then return objects[kind](detail) end
  local value = {}
  for i = 3, #record, 2 do value[unflatten(record[i])] = unflatten(record[i + 1]) end
  if kind == "null_keys" then
    for key in next, unflatten(detail) do tables.note_null_key(value, key) end
  end
  if kind == "sized" then return tables.sized(value, detail) end
  if kind == "named" then return setmetatable(value, tables.named_shape(detail)) end
  return kind == "object" and setmetatable(value, getmetatable(init())) or value
end

local reader = require("string.buffer").new()

parts.states = {
  -- Those of every aggregate, by the slots that the engine gives out.
  held = {},

  save = function(state, buffer)
    local plain = is_plain(state, 0)
    buffer:encode(plain)
    if plain then buffer:encode(state) else buffer:encode(flatten(state, 0)) end
  end,

  restore = function(data, size, init)
    reader:set(data, size)
    if reader:decode() then return reader:decode() end
    return unflatten(reader:decode(), init)
  end,
}
