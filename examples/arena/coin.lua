-- A zone that pays the first player to touch it, and is then gone for a while.

local coin = {
  params = { points = 1, respawn_seconds = 3.0 },
}

function coin:show(shown)
  self.entity:set("zone.enabled", shown)
  self.entity:set("visibility", { visible = shown })
end

coin.events = {
  ["trigger:enter"] = function(self, data)
    -- Two players can enter in one tick.
    if not data.entity:has_tag("player") or not self.entity:get("zone.enabled") then
      return
    end
    if world.script("game"):award(data.entity:get("character.player"), self.params.points) then
      self:show(false)
      self:after(self.params.respawn_seconds, coin.show, true)
    end
  end,
}

return coin
