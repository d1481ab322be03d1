-- Makes the table of globals of one version of a script. `globals.rs` says how it behaves.
--
-- This is Lua and not Rust so that it is quick, and so that errors and yields pass through it as
-- they pass through the standard functions.

---@class Helpers
---@field raw_get fun(table: table, key: any): any
---@field raw_set fun(table: table, key: any, value: any)
---@field is_function fun(value: any): boolean
---@field count fun(...: any): integer
---@field is_shared fun(key: any): boolean

---`cleared` has the names in `shared` that a script has set to nil. They stay shared.
---@type table, table<any, boolean?>, table<string, function?>, Helpers
local shared, cleared, standard, helpers = ...
local raw_get, raw_set = helpers.raw_get, helpers.raw_set

local globals = {}
---The names that are the script's own, also while their value is nil.
---@type table<any, boolean>
local own = { _G = true }
local status = { is_loading = true }
---The script's versions of standard functions, by the function that each replaces.
---@type table<function, function>
local replacements = {}
---Carries the metatable that the script gives `_G`, since `globals` needs its own.
local metatable_holder = {}
---@type table?
local script_metatable

---@param key any
---@param value any
local function set_own(key, value)
    raw_set(globals, key, value)
    own[key] = true
end

---@param key any
---@return any
local function raw_shared(key)
    if not own[key] then
        return raw_get(shared, key)
    end
end

local metatable = {}

---@param key any
---@return any
function metatable.__index(_, key)
    if not own[key] then
        local value = shared[key]
        if value ~= nil then
            return replacements[value] or value
        end
    end
    local handler = script_metatable and raw_get(script_metatable, "__index")
    if not handler then
        return nil
    elseif helpers.is_function(handler) then
        -- A tail call, so that `error(.., 2)` in the handler names the script's line.
        return handler(globals, key)
    end
    return handler[key]
end

---@param key any
---@param value any
---@return any
function metatable.__newindex(_, key, value)
    local handler = script_metatable and raw_get(script_metatable, "__newindex")
    if handler and raw_shared(key) == nil then
        if helpers.is_function(handler) then
            return handler(globals, key, value)
        end
        handler[key] = value
    elseif status.is_loading or own[key] then
        set_own(key, value)
    elseif cleared[key] or helpers.is_shared(key) then
        shared[key] = value
        cleared[key] = value == nil or nil
    elseif value ~= nil or raw_shared(key) ~= nil then
        -- A nil claims only a standard name, or clearing one would hide what the host puts there later.
        set_own(key, value)
    end
end

---@param name string
---@param make fun(original: function): function
local function replace(name, make)
    local original = standard[name]
    if original then
        replacements[original] = make(original)
    end
end

replace("load", function(original)
    return function(chunk, name, mode, ...)
        if helpers.count(...) == 0 then
            return original(chunk, name, mode, globals)
        end
        return original(chunk, name, mode, ...)
    end
end)

replace("loadfile", function(original)
    return function(path, mode, ...)
        if helpers.count(...) == 0 then
            return original(path, mode, globals)
        end
        return original(path, mode, ...)
    end
end)

replace("dofile", function(original)
    local load_file, check = standard.loadfile, standard.assert
    if not (load_file and check) then
        return original
    end
    return function(path)
        return check(load_file(path, nil, globals))()
    end
end)

-- Unlike `==`, a lookup here calls no `__eq` of the script's.
local is_globals = { [globals] = true }

replace("setmetatable", function(original)
    return function(target, ...)
        if not is_globals[target] then
            return original(target, ...)
        end
        original(metatable_holder, ...)
        script_metatable = ...
        return target
    end
end)

replace("getmetatable", function(original)
    return function(target)
        return original(is_globals[target] and metatable_holder or target)
    end
end)

replace("rawget", function(original)
    return function(target, key)
        local value = original(target, key)
        if value == nil and is_globals[target] then
            value = raw_shared(key)
            return replacements[value] or value
        end
        return value
    end
end)

replace("rawset", function(original)
    return function(target, key, ...)
        original(target, key, ...)
        if is_globals[target] then
            own[key] = true
        end
        return target
    end
end)

globals._G = globals
return globals, metatable, own, status
