-- Values that carry their own type, as runtime/dynamic.hpp encodes them: Pig's bytearrays, and JSON on its way.

local parts = ...
local ffi = require "ffi"
local values, tables = parts.values, parts.tables
local serve, fail = parts.bridge.serve, parts.bridge.fail
local cast, istype, null = ffi.cast, ffi.istype, tables.null
local pairs, rawequal, rawget, tostring, type = pairs, rawequal, rawget, tostring, type

-- The members of Kind.
local boolean, int32, int64, float32, float64, datetime = 0, 1, 2, 3, 4, 5
local chararray, bytes, big_integer, big_decimal, open_tuple, list, map = 7, 8, 9, 10, 13, 14, 15

local Bytes = ffi.typeof "const uint8_t*"
local SlotPointer = ffi.typeof("const $*", ffi.typeof [[
  union __attribute__((packed)) { int32_t int32; int64_t int64; float float32; double float64; }
]])

local decode

local function decode_members(kind, at, size)
  local result, count, key, offset = {}, 0, nil, 0
  local needs_shape = kind == open_tuple or size == 0
  while offset < size do
    local member_size = cast(SlotPointer, at + offset).int32
    local member = decode(at + offset + 4, member_size)
    offset, count = offset + 4 + member_size, count + 1
    if kind ~= map then
      result[count], needs_shape = member, needs_shape or member_size == 0
    elseif count % 2 == 1 then
      key = member
    elseif member_size == 0 then
      tables.note_null_key(result, key)
    else
      result[key] = member
    end
  end
  return kind ~= map and needs_shape and tables.sized(result, count) or result
end

function decode(data, size)
  if size == 0 then return nil end
  local at = cast(Bytes, data) + 1
  local kind, slot = at[-1], cast(SlotPointer, at)
  if kind >= open_tuple then return decode_members(kind, at, size - 1) end
  if kind == boolean then return at[0] ~= 0 end
  if kind == int32 then return slot.int32 end
  if kind == int64 then return values.from_int64(slot.int64) end
  if kind == float32 then return slot.float32 end
  if kind == float64 then return slot.float64 end
  local text = ffi.string(at, size - 1)
  if kind == datetime then return values.time_object(serve("time_of_slot", text)) end
  return (kind == big_integer or kind == big_decimal) and values.decimal_object(text) or text
end

local scratch = ffi.new "union { int32_t int32; int64_t int64; double float64; }"

local function packed(member, value)
  scratch[member] = value
  return ffi.string(scratch, member == "int32" and 4 or 8)
end

local function tagged(kind, text) return string.char(kind) .. text end

local function member(encoded) return packed("int32", #encoded) .. encoded end

local encode

local function encode_map(entries, for_json, depth)
  local keys, by_text, members = {}, {}, {}
  for key, value in pairs(tables.with_null_values(entries)) do
    local text = tostring(key)
    if by_text[text] == nil then keys[#keys + 1] = text end
    by_text[text] = value
  end
  table.sort(keys)
  for i, key in ipairs(keys) do
    members[i] = member(tagged(chararray, serve("valid_text", key))) .. member(encode(by_text[key], for_json, depth))
  end
  return tagged(map, table.concat(members))
end

-- In Pig, a sequence of sequences is a bag, and any other is a tuple.
local function encode_table(value, for_json, depth)
  if depth > 200 then fail "a table is nested too deeply, or holds itself" end
  local count, shape = tables.checked_width(value), tables.shape_of(value)
  if not count or (count == 0 and not (shape and shape.width)) then return encode_map(value, for_json, depth + 1) end
  local members, is_bag = {}, not for_json and (not shape or shape.width == 0)
  for i = 1, count do
    local encoded = encode(rawget(value, i), for_json, depth + 1)
    members[i], is_bag = member(encoded), is_bag and encoded:byte() == open_tuple
  end
  return tagged(is_bag and list or open_tuple, table.concat(members))
end

function encode(value, for_json, depth)
  if type(value) == "string" then return tagged(bytes, value) end
  if type(value) == "nil" or rawequal(value, null) then return "" end
  if type(value) == "boolean" then return tagged(boolean, value and "\1" or "\0") end
  if type(value) == "table" then return encode_table(value, for_json, depth or 0) end
  if type(value) == "number" and bit.tobit(value) == value then return tagged(int32, packed("int32", value)) end
  local whole = values.to_int64(value)
  if whole then return tagged(int64, packed("int64", whole)) end
  if type(value) == "number" then return tagged(float64, packed("float64", value)) end
  if istype(values.Decimal, value) then return tagged(big_decimal, tostring(value)) end
  if not istype(values.Time, value) then fail("%s cannot be stored", values.describe(value)) end
  if for_json then return tagged(bytes, tostring(value)) end
  return tagged(datetime, serve("slot_of_time", values.time_bytes(value)))
end

parts.dynamic = { decode = decode, encode = encode }
