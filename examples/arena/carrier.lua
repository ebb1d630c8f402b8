-- Lets a player pick up the nearest gem with the `action` button, and put it down with the same.

local carrier = {
  params = { reach = 1.5 },
  state = { held = world.field("entity") },
}

function carrier:pick_up()
  local here = self.entity:position()
  local nearest, least = nil, self.params.reach
  for _, gem in ipairs(world.query { tag = "gem" }) do
    local distance = gem:world_position():distance(here)
    if not gem:parent() and distance < least then
      nearest, least = gem, distance
    end
  end
  if nearest then
    self.state.held = nearest
    nearest:script("gem"):follow(self.entity)
  end
end

function carrier:drop()
  local gem = self.state.held
  self.state.held = nil
  if gem and gem:exists() then
    gem:script("gem"):fall()
  end
end

function carrier:update()
  local player = self.entity:get("character.player")
  if player and world.input.pressed(player, "action") then
    if self.state.held then
      self:drop()
    else
      self:pick_up()
    end
  end
end

return carrier
