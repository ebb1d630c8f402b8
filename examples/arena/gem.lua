-- A gem scores for whoever held it last, when it is put down in the goal or pushed in afterwards.

local BODY = { rigidbody = { mass = 2 }, collider = { size = { 0.5, 0.5, 0.5 } } }

local gem = {
  params = { points = 3 },
  state = { player = "" },
}

-- It has no body while it is carried, so the goal does not see it until it is put down.
function gem:follow(carrier)
  self.state.player = carrier:get("character.player")
  self.entity:remove("physics")
  self.entity:set_parent(carrier, false)
  self.entity:set_position(0, 0.1, -0.9)
end

function gem:fall()
  self.entity:set_parent(nil)
  self.entity:add("physics", BODY)
end

gem.events = {
  ["trigger:enter"] = function(self, data)
    if data.zone:key() == "goal" and world.script("game"):award(self.state.player, self.params.points) then
      self.state.player = ""
      self.entity:script("prop"):go_home()
    end
  end,
}

return gem
