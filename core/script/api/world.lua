---@meta
-- What worldd gives to scripts, for the Lua language server. Add this file's folder to `workspace.library`.

---@alias Vector Vec3|number[]|{x: number, y: number, z: number}
---@alias Rotation Quat|number[]|{x: number, y: number, z: number, w: number}
---@alias Reference Entity|integer|string An entity, or its id, key or unique name.

---Three 32-bit floats that never change.
---@class Vec3
---@field x number
---@field y number
---@field z number
---@operator add(Vector): Vec3
---@operator sub(Vector): Vec3
---@operator mul(Vector|number): Vec3
---@operator div(Vector|number): Vec3
---@operator unm: Vec3
local Vec3 = {}

---With no arguments, zero.
---@param x? number
---@param y? number
---@param z? number
---@return Vec3
---@overload fun(from: Vector): Vec3
function vec3(x, y, z) end

---@return number
function Vec3:length() end

---@return number
function Vec3:length_squared() end

---@param other Vector
---@return number
function Vec3:distance(other) end

---Zero stays zero.
---@return Vec3
function Vec3:normalized() end

---Shortened to that length, if it is longer.
---@param length number
---@return Vec3
function Vec3:limited(length) end

---@param other Vector
---@return number
function Vec3:dot(other) end

---@param other Vector
---@return Vec3
function Vec3:cross(other) end

---In radians, from 0 to pi.
---@param other Vector
---@return number
function Vec3:angle_to(other) end

---@param to Vector
---@param part number
---@return Vec3
function Vec3:lerp(to, part) end

---@return number, number, number
function Vec3:unpack() end

---A rotation. `a * b` turns by b and then by a, and `q * vector` turns a vector.
---@class Quat
---@field x number
---@field y number
---@field z number
---@field w number
---@operator mul(Quat): Quat
---@operator mul(Vec3): Vec3
local Quat = {}

---With no arguments, no turn.
---@param x? number
---@param y? number
---@param z? number
---@param w? number
---@return Quat
---@overload fun(axis: Vector, angle: number): Quat
---@overload fun(from: Rotation): Quat
function quat(x, y, z, w) end

---@param vector Vector
---@return Vec3
function Quat:rotate(vector) end

---@return Quat
function Quat:normalized() end

---@return Quat
function Quat:inverse() end

---The shorter way round.
---@return Vec3, number
function Quat:axis_angle() end

---Turns at a steady rate, the shorter way round.
---@param to Rotation
---@param part number
---@return Quat
function Quat:slerp(to, part) end

---@return number, number, number, number
function Quat:unpack() end

---Compares with `==`, and can be a table's key.
---@class Entity
local Entity = {}

---@return integer
function Entity:id() end

---@return boolean
function Entity:exists() end

---@return string?
function Entity:key() end

---@return string?
function Entity:name() end

---@param name string|nil
function Entity:set_name(name) end

---Sorted.
---@return string[]
function Entity:tags() end

---@param tag string
---@return boolean
function Entity:has_tag(tag) end

---@param tag string
function Entity:add_tag(tag) end

---@param tag string
function Entity:remove_tag(tag) end

---@return Entity?
function Entity:parent() end

---In slot order.
---@return Entity[]
function Entity:children() end

---With nil, moves it to the scene root. It keeps its world pose, unless told false.
---@param parent? Reference
---@param keep_world_pose? boolean
function Entity:set_parent(parent, keep_world_pose) end

---Deletes it and its descendants, and returns how many went.
---@param dispose? boolean
---@return integer
function Entity:delete(dispose) end

---In the parent's space.
---@return Vec3
function Entity:position() end

---@return Quat
function Entity:rotation() end

---@return Vec3
function Entity:scale() end

---@return Vec3
function Entity:world_position() end

---@return Quat
function Entity:world_rotation() end

---@return Vec3
function Entity:world_scale() end

---@param position Vector
---@overload fun(self: Entity, x: number, y: number, z: number)
function Entity:set_position(position) end

---@param rotation Rotation
---@overload fun(self: Entity, x: number, y: number, z: number, w: number)
function Entity:set_rotation(rotation) end

---@param scale Vector|number
---@overload fun(self: Entity, x: number, y: number, z: number)
function Entity:set_scale(scale) end

---@param position Vector
---@overload fun(self: Entity, x: number, y: number, z: number)
function Entity:set_world_position(position) end

---@param rotation Rotation
---@overload fun(self: Entity, x: number, y: number, z: number, w: number)
function Entity:set_world_rotation(rotation) end

---Turns its -z to a point of the world, with +y up.
---@param point Vector
---@overload fun(self: Entity, x: number, y: number, z: number)
function Entity:look_at(point) end

---@param point Vector
---@return Vec3
---@overload fun(self: Entity, x: number, y: number, z: number): Vec3
function Entity:to_world(point) end

---@param point Vector
---@return Vec3
---@overload fun(self: Entity, x: number, y: number, z: number): Vec3
function Entity:to_local(point) end

---A property, such as "health.hp", or a copy of a whole component.
---@param address string
---@return any
function Entity:get(address) end

---A property, or some of a component's fields.
---@param address string
---@param value any
function Entity:set(address, value) end

---@param component string
---@return boolean
function Entity:has(component) end

---@param component string
---@param fields? table
function Entity:add(component, fields) end

---@param component string
function Entity:remove(component) end

---Of its character, else of its rigid body, else of its `velocity` component.
---@return Vec3
function Entity:velocity() end

---@param velocity Vector
---@overload fun(self: Entity, x: number, y: number, z: number)
function Entity:set_velocity(velocity) end

---@return Vec3
function Entity:angular_velocity() end

---@param velocity Vector
---@overload fun(self: Entity, x: number, y: number, z: number)
function Entity:set_angular_velocity(velocity) end

---@return number
function Entity:mass() end

---For the next step of physics.
---@param force Vector
---@param point? Vector
---@overload fun(self: Entity, x: number, y: number, z: number)
function Entity:apply_force(force, point) end

---@param impulse Vector
---@param point? Vector
---@overload fun(self: Entity, x: number, y: number, z: number)
function Entity:apply_impulse(impulse, point) end

---@param torque Vector
---@overload fun(self: Entity, x: number, y: number, z: number)
function Entity:apply_torque(torque) end

---@param impulse Vector
---@overload fun(self: Entity, x: number, y: number, z: number)
function Entity:apply_angular_impulse(impulse) end

---Puts it somewhere in the world, without passing through what lies between.
---@param position Vector
---@param rotation? Rotation
---@param keep_velocity? boolean
---@overload fun(self: Entity, x: number, y: number, z: number)
function Entity:teleport(position, rotation, keep_velocity) end

---Who is in its zone.
---@return Entity[]
function Entity:occupants() end

---@class Creation
---@field kind? string A factory or a prefab.
---@field key? string
---@field name? string
---@field tags? string[]
---@field parent? Reference
---@field persistent? boolean
---@field transform? {position?: Vector, rotation?: Rotation, scale?: Vector}
---@field components? table<string, any>
---@field params? table
---@field overrides? table

---@class Filter
---@field name? string
---@field tag? string
---@field with? string|string[]
---@field behaviour? string
---@field parent? Reference
---@field limit? integer
---@field after? Entity

---@class HitFilter
---@field mask? integer
---@field ignore? Reference
---@field zones? boolean
---@field all? boolean Return a list of every hit, nearest first.
---@field limit? integer

---@class Probe: HitFilter
---@field position Vector
---@field rotation? Rotation
---@field shape? "box"|"sphere"|"capsule"|"cylinder"|"hull"
---@field size? Vector
---@field radius? number
---@field height? number
---@field points? Vector[]

---@class Cast: Probe
---@field direction Vector
---@field maxDistance? number

---@class Hit
---@field entity Entity The body, or else the collider or the zone.
---@field body? Entity
---@field collider? Entity
---@field zone? Entity
---@field distance number
---@field point Vec3
---@field normal Vec3

world = {}
world.input = {}
world.log = {}

---Stands for null where nil would be left out of a table.
---@type lightuserdata
world.null = nil

---@param creation? Creation
---@return Entity
---@overload fun(kind: string, creation?: Creation): Entity
function world.create(creation) end

---@param reference Reference
---@return Entity?
function world.find(reference) end

---In slot order.
---@param filter? Filter
---@return Entity[]
---@overload fun(component: string, ...: string): Entity[]
function world.query(filter) end

---Listeners run before it returns.
---@param name string
---@param data? any
function world.emit(name, data) end

---As `emit`, but of the clients only admins and this player hear it. With nil, only admins do.
---@param player string|nil
---@param name string
---@param data? any
function world.emit_to(player, name, data) end

---The players' names, by seat.
---@return string[]
function world.players() end

---@param name string
---@return {name: string, data: any, entity: Entity?, connected: boolean, seat: integer}?
function world.player(name) end

---What the world was created with, or else an empty table.
---@return any
function world.params() end

---Ends the match, once.
---@param result? any
function world.finish(result) end

---@return boolean
function world.is_finished() end

---@param command string
---@param params? table
---@return table
function world.call(command, params) end

---Asks for another level, by its path or as a document.
---@param level string|table
function world.load_level(level) end

---The tick being made.
---@return integer
function world.tick() end

---Seconds at the end of that tick.
---@return number
function world.time() end

---@return number
function world.dt() end

---@return Vec3
function world.gravity() end

---The same as math.random: both draw from the world's generator.
---@param low? integer
---@param high? integer
---@return number
function world.random(low, high) end

---@param origin Vector
---@param direction Vector
---@param distance? number
---@param filter? HitFilter
---@return Hit|Hit[]|nil
function world.raycast(origin, direction, distance, filter) end

---@param cast Cast
---@return Hit|Hit[]|nil
function world.shape_cast(cast) end

---@param probe Probe
---@return Hit[]
function world.overlap(probe) end

---@param player string
---@param action string
---@return boolean
---@overload fun(action: string): boolean
function world.input.down(player, action) end

---@param player string
---@param action string
---@return boolean
---@overload fun(action: string): boolean
function world.input.pressed(player, action) end

---@param player string
---@param action string
---@return boolean
---@overload fun(action: string): boolean
function world.input.released(player, action) end

---@param player string
---@param action string
---@return number
---@overload fun(action: string): number
function world.input.axis(player, action) end

---@param player string
---@param action string
---@return Vec3
---@overload fun(action: string): Vec3
function world.input.vector(player, action) end

---@param ... any
function world.log.debug(...) end

---@param ... any
function world.log.info(...) end

---@param ... any
function world.log.warning(...) end

---@param ... any
function world.log.error(...) end

-- Scripts

---What a hook is handed. The module's own members can be reached through it too.
---@class Self
---@field entity Entity Nil on the world.
---@field params table<string, any>
---@field state table<string, any>
---@field needs table<string, Self|Entity|true>
---@field enabled boolean
---@field [string] any
local Self = {}

---@alias Callback string|fun(self: Self, ...: any) A function of the module, or its name.

---@param seconds number
---@param callback Callback
---@param argument? any
---@return integer timer
function Self:after(seconds, callback, argument) end

---@param seconds number
---@param callback Callback
---@param argument? any
---@return integer timer
function Self:every(seconds, callback, argument) end

---@param timer integer?
---@return boolean
function Self:cancel(timer) end

---The callback gets self, the event's data, its name, and the argument.
---@param pattern string
---@param callback Callback
---@param argument? any
---@return integer subscription
function Self:subscribe(pattern, callback, argument) end

---@param subscription integer?
---@return boolean
function Self:unsubscribe(subscription) end

function Self:detach() end

---@class Need
---@field component? string
---@field script? string
---@field behaviour? string
---@field service? string
---@field entity? string
---@field optional? boolean

---@class Command
---@field description? string
---@field params? table<string, any> By their defaults.
---@field role? "admin"|"player"|"spectator"
---@field writes? boolean
---@field run fun(self: Self, params: table, player: string?): any, string? Return nil and a message to refuse.

---What a script returns. Write `---@type Module` above the table.
---@class Module
---@field description? string
---@field params? table<string, any> By their defaults.
---@field state? table<string, any> By their defaults.
---@field needs? table<string, Need>
---@field events? table<string, fun(self: Self, data: any, name: string)>
---@field commands? table<string, Command>
---@field attach? fun(self: Self)
---@field start? fun(self: Self)
---@field pre_update? fun(self: Self, dt: number)
---@field update? fun(self: Self, dt: number)
---@field post_update? fun(self: Self, dt: number)
---@field frame? fun(self: Self, dt: number)
---@field detach? fun(self: Self)
---@field [string] any

---@param name string
---@return Self?
function Entity:script(name) end

---@param name string
---@param params? table
---@return Self?
function Entity:attach(name, params) end

---@param name string
---@return Self?
function world.script(name) end

---@param name string
---@param params? table
---@return Self?
function world.attach(name, params) end

---Declares a field whose default alone would not tell its type.
---@param type string|table
---@param default? any
---@return any
function world.field(type, default) end
