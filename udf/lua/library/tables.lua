-- Tuples, arrays and maps. A table cannot hold nil, so a metatable, its shape, remembers where the nulls were.

local parts = ...
local getmetatable, pairs, rawget, rawset, setmetatable, type = getmetatable, pairs, rawget, rawset, setmetatable, type

local null = newproxy(true)
getmetatable(null).__tostring = function() return "null" end

-- The key that tells a shape from any other metatable.
local is_shape = {}

local function shape_of(value)
  local meta = getmetatable(value)
  return type(meta) == "table" and meta[is_shape] and meta or nil
end

local named_shapes = {}

-- For tuples whose fields have these names, each followed by a comma. `a::b` is also `b`, if no other field is.
local function named_shape(names)
  if named_shapes[names] then return named_shapes[names] end
  local positions, short_positions, width = {}, {}, 0
  for name in names:gmatch "([^,]*)," do
    width = width + 1
    positions[name] = width
    for at in name:gmatch "::()" do
      short_positions[name:sub(at)] = short_positions[name:sub(at)] == nil and width
    end
  end
  for name, position in pairs(short_positions) do positions[name] = positions[name] or position or nil end
  named_shapes[names] = {
    [is_shape] = true,
    names = names,
    width = width,
    __index = function(tuple, name)
      local position = positions[name]
      if position then return rawget(tuple, position) end
    end,
    __newindex = function(tuple, key, value) rawset(tuple, positions[key] or key, value) end,
  }
  return named_shapes[names]
end

local sized_shapes = setmetatable({}, { __mode = "v" })

local function sized(sequence, width)
  local shape = sized_shapes[width] or { [is_shape] = true, width = width }
  sized_shapes[width] = shape
  return setmetatable(sequence, shape)
end

local function note_null_key(map, key)
  local shape = getmetatable(map) or { [is_shape] = true, null_keys = {} }
  shape.null_keys[key] = true
  setmetatable(map, shape)
end

local function width(sequence)
  local shape = shape_of(sequence)
  local count = shape and shape.width or 0
  while rawget(sequence, count + 1) ~= nil do count = count + 1 end
  return count
end

-- As `width`, for a table that may have gaps. Nil if it has any key that is not a position.
local function checked_width(sequence)
  local shape = shape_of(sequence)
  local count = shape and shape.width or 0
  for key in pairs(sequence) do
    if type(key) ~= "number" or key < 1 or key % 1 ~= 0 then return nil end
    if key > count then count = key end
  end
  return count
end

-- The map itself, or a copy with `null` for the values that arrived null and are still missing.
local function with_null_values(map)
  local shape = shape_of(map)
  if not (shape and shape.null_keys) then return map end
  local whole = {}
  for key in pairs(shape.null_keys) do whole[key] = null end
  for key, value in pairs(map) do whole[key] = value end
  return whole
end

parts.tables = {
  null = null,
  shape_of = shape_of,
  named_shape = named_shape,
  sized = sized,
  note_null_key = note_null_key,
  width = width,
  checked_width = checked_width,
  with_null_values = with_null_values,
}
