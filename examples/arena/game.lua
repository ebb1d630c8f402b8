-- The rules: who plays, the score, and rounds. Attached to the world, so it hears every event.

local LONGEST_NAME = 20
local COLORS = { "#e5533d", "#3d8be5", "#7cc242", "#c86be0", "#f29b30", "#f2f2f2" }

local game = {
  params = { target = 5, round_seconds = 90.0, pause_seconds = 5.0, respawn_seconds = 2.0 },
  state = {
    players = {}, -- by name: entity, seat
    round = 0,
    playing = false,
    clock = 0, -- the timer that ends the round
  },
}

local function spawn_point(seat)
  local points = world.query { tag = "spawn" }
  -- Those who share a point are set down side by side.
  return points[(seat - 1) % #points + 1]:position() + vec3((seat - 1) // #points % 3, 0, 0)
end

function game:respawn(name)
  local player = self.state.players[name]
  if player and player.entity:exists() then
    player.entity:script("carrier"):drop()
    player.entity:teleport(spawn_point(player.seat))
    player.entity:set_velocity(0, 0, 0)
    world.emit("arena:spawned", { player = name, entity = player.entity })
  end
end

function game:admit(name, entity)
  local seat = world.player(name).seat
  self.state.players[name] = { entity = entity, seat = seat }
  entity:set("score.points", 0)
  entity:set("material", { color = COLORS[(seat - 1) % #COLORS + 1] })
  self:respawn(name)
  if self.state.round == 0 then
    self:begin_round()
  end
end

function game:dismiss(name)
  local player = self.state.players[name]
  if player and player.entity:exists() then
    player.entity:script("carrier"):drop()
  end
  self.state.players[name] = nil
end

function game:begin_round()
  local state = self.state
  state.round, state.playing = state.round + 1, true
  state.clock = self:after(self.params.round_seconds, game.end_round)
  if state.round > 1 then
    for name, player in pairs(state.players) do
      player.entity:set("score.points", 0)
      self:respawn(name)
    end
    for _, prop in ipairs(world.query { behaviour = "prop" }) do
      prop:script("prop"):go_home()
    end
  end
  world.find("board"):set("round", { number = state.round, target = self.params.target, playing = true, winner = "" })
  world.emit("arena:round", { round = state.round, target = self.params.target })
end

-- A tie for the lead has no winner.
function game:end_round()
  local best, winner, scores = 0, nil, {}
  for name, player in pairs(self.state.players) do
    local score = player.entity:get("score.points")
    scores[name] = score
    if score >= best then
      best, winner = score, score > best and name or nil
    end
  end
  self:cancel(self.state.clock)
  self.state.playing = false
  world.find("board"):set("round", { playing = false, winner = winner or "" })
  self:after(self.params.pause_seconds, game.begin_round)
  world.emit("arena:finished", { winner = winner, scores = scores })
end

-- Returns whether the points counted.
function game:award(name, points)
  local player = name and self.state.players[name]
  if not player or not self.state.playing then
    return false
  end
  local score = player.entity:get("score.points") + points
  player.entity:set("score.points", score)
  world.emit("arena:scored", { player = name, points = points, score = score })
  if score >= self.params.target then
    self:end_round()
  end
  return true
end

game.commands = {
  rename = {
    description = "Sets the name that the others see.", role = "player", params = { name = "" },
    run = function(self, params, name)
      local player = name and self.state.players[name]
      if not player then
        return nil, "only a player has a name"
      elseif utf8.len(params.name) > LONGEST_NAME then
        return nil, "a name has at most " .. LONGEST_NAME .. " characters"
      end
      player.entity:set("nickname.text", params.name)
    end,
  },
}

game.events = {
  ["player:spawned"] = function(self, data)
    self:admit(data.player, data.entity)
  end,

  ["player:left"] = function(self, data)
    self:dismiss(data.player)
  end,

  ["trigger:enter"] = function(self, data)
    if data.zone:key() == "pit" and data.entity:has_tag("player") then
      local name = data.entity:get("character.player")
      world.emit("arena:fell", { player = name })
      self:after(self.params.respawn_seconds, game.respawn, name)
    end
  end,
}

return game
