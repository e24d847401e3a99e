---@meta trotter
-- Annotations for the Lua language server. See lua.md.

local trotter = {}

---An exact 64-bit integer. Longs below 10^14 arrive as plain numbers instead.
---@class trotter.Long
---@operator add(trotter.Number): trotter.Long|number
---@operator sub(trotter.Number): trotter.Long|number
---@operator mul(trotter.Number): trotter.Long|number
---@operator div(trotter.Number): trotter.Long|number
---@operator mod(trotter.Number): trotter.Long|number
---@operator unm: trotter.Long|number
---@operator concat(any): string
---@field tonumber fun(self: trotter.Long): number

---An exact decimal number.
---@class trotter.Decimal
---@operator add(trotter.Number): trotter.Decimal
---@operator sub(trotter.Number): trotter.Decimal
---@operator mul(trotter.Number): trotter.Decimal
---@operator div(trotter.Number): trotter.Decimal
---@operator mod(trotter.Number): trotter.Decimal
---@operator unm: trotter.Decimal
---@operator concat(any): string
---@field tonumber fun(self: trotter.Decimal): number
---@field round fun(self: trotter.Decimal, scale?: integer): trotter.Decimal Halves round away from zero.

---@alias trotter.Number number|trotter.Long|trotter.Decimal

---Pig's datetime, or Hive's TIMESTAMP or DATE.
---@class trotter.Datetime
---@operator concat(any): string
---@field millis integer Since 1970.
---@field nanos integer Past that millisecond.
---@field year integer
---@field month integer From 1.
---@field day integer From 1.
---@field hour integer
---@field minute integer
---@field second integer
---@field millisecond integer
---@field weekday integer Monday is 1.
---@field zone string? Hive's times have none.

---A Pig schema, or a function from the arguments' types (or a loader's options) to one.
---@alias trotter.Schema string|fun(...: string): string

---What a file returns, in a table by name.
---@class trotter.Definition
---@overload fun(...: any): any

---@class trotter.Steps
---@field init fun(): any Makes an empty state.
---@field step fun(state: any, ...: any): any Adds a row. Returns the new state, or nothing to keep this one.
---@field merge fun(a: any, b: any): any Joins two states. Returns the new state, or nothing to keep `a`.
---@field finish? fun(state: any): any Gives the result, which is otherwise the state itself.

---A function that gives one value for each row.
---@param schema trotter.Schema
---@param call fun(...: any): any
---@return trotter.Definition
function trotter.scalar(schema, call) end

---A function that gives one value for each group or window frame.
---@param schema trotter.Schema
---@param steps trotter.Steps
---@return trotter.Definition
function trotter.aggregate(schema, steps) end

---A loader, whose function returns a line's fields, or nothing to skip the line.
---@param schema trotter.Schema
---@param call fun(line: string, ...: string): ...: any
---@return trotter.Definition
function trotter.loader(schema, call) end

---A storer, whose function returns a row's line, or nothing to skip the row.
---@param call fun(row: table, ...: string): string?
---@return trotter.Definition
function trotter.storer(call) end

---A definition that depends on the arguments of DEFINE or USING.
---@param call fun(...: string): trotter.Definition
---@return trotter.Definition
function trotter.constructor(call) end

---A number gives an exact object. Text gives what that long would arrive as, or nil if it is not one.
---@param value number|string|trotter.Long
---@return trotter.Long|number|nil
function trotter.long(value) end

---@param value trotter.Number|string
---@return trotter.Decimal? decimal Nil for text that is not a number.
function trotter.decimal(value) end

---@param value string|integer|trotter.Datetime ISO 8601 text, milliseconds since 1970, or a time to show in another zone.
---@param zone? string Such as `Europe/Paris` or `+05:30`.
---@return trotter.Datetime? datetime Nil for text that is not a time.
function trotter.datetime(value, zone) end

---As Lua's `type`, but also "long", "decimal" or "datetime".
---@param value any
---@return string
function trotter.type(value) end

---The length of a tuple or array, counting its nulls.
---@param sequence table
---@return integer
function trotter.width(sequence) end

---Stands for a null in a table that is returned, or written as JSON.
---@type userdata
trotter.null = nil

---A regular expression in Java's syntax.
---@class trotter.Regex
---@field test fun(self: trotter.Regex, text: string): boolean Whether it is found anywhere.
---@field match fun(self: trotter.Regex, text: string): ...: string? The groups of the first match, or the match itself.
---@field find_all fun(self: trotter.Regex, text: string): string[] The first group of each match, or the match itself.
---@field split fun(self: trotter.Regex, text: string): string[]
---@field replace fun(self: trotter.Regex, text: string, replacement: string): string `$1` stands for a group.

---@param pattern string
---@return trotter.Regex
function trotter.regex(pattern) end

trotter.json = {}

---@param text string?
---@return any value
---@return string? problem Why malformed text gave nil.
function trotter.json.decode(text) end

---@param value any
---@return string
function trotter.json.encode(value) end

---Adds to a counter in the job's summary.
---@param name string
---@param by? integer
function trotter.count(name, by) end

---Gives a warning, which the job's summary shows once.
---@param message string
function trotter.warn(message) end

---The whole path of a file beside the registered one.
---@param name string
---@return string
function trotter.path(name) end

---The bytes of a side file.
---@param name string
---@return string
function trotter.read(name) end

---The lines of a side file, without their endings.
---@param name string
---@return fun(): string
function trotter.lines(name) end

return trotter
