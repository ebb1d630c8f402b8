-- Turns, looks at the ground, and drops pebbles, until a reload replaces it.
return {
  state = { range = 0.0, heading = quat() },
  start = function(self)
    self:every(0.4, "drop")
  end,
  drop = function(self)
    local pebble = world.create {
      transform = { position = self.entity:to_world(vec3(0, 0, -1)) },
      components = { physics = { rigidbody = {}, collider = { shape = "sphere", radius = 0.2 } } },
    }
    pebble:apply_impulse(self.state.heading * vec3(0.01, 0.02, 0))
  end,
  update = function(self, dt)
    local goal = quat(vec3(1, 2, math.sin(world.time())):normalized(), world.time())
    self.state.heading = self.state.heading:slerp(goal, 3 * dt)
    local ahead = self.state.heading * vec3(0.3, -1, 0)
    self.entity:look_at(self.entity:position() + ahead:cross(vec3(0.1, 1, 0)))
    local hit = world.raycast(self.entity:position(), ahead)
    self.state.range = hit and hit.distance or ahead:angle_to(vec3(0, 1, 0))
  end,
}
