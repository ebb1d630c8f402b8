-- Something loose, which comes back to where it began after it falls off.

local prop = {
  params = { respawn_seconds = 2.0 },
  state = { home = vec3() },
}

function prop:start()
  self.state.home = self.entity:position()
end

function prop:go_home()
  self.entity:teleport(self.state.home + vec3(0, 2, 0), quat())
end

prop.events = {
  ["trigger:enter"] = function(self, data)
    if data.zone:key() == "pit" then
      self:after(self.params.respawn_seconds, prop.go_home)
    end
  end,
}

return prop
