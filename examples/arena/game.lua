-- The rules: who plays, the score, and rounds. Attached to the world, so it hears every event.

local COLORS = { "#e5533d", "#3d8be5", "#7cc242", "#c86be0", "#f29b30", "#f2f2f2" }

local game = {
  params = { target = 5, round_seconds = 90.0, pause_seconds = 5.0, respawn_seconds = 2.0 },
  state = {
    players = {}, -- by name: entity, seat, score
    round = 0,
    playing = false,
    winner = "",
    clock = 0, -- the timer that ends the round
  },
}

local function spawn_point(seat)
  local points = world.query { tag = "spawn" }
  -- Those who share a point are set down side by side.
  return points[(seat - 1) % #points + 1]:position() + vec3((seat - 1) // #points % 3, 0, 0)
end

local function free_seat(players)
  local taken = {}
  for _, player in pairs(players) do
    taken[player.seat] = true
  end
  local seat = 1
  while taken[seat] do
    seat = seat + 1
  end
  return seat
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
  local seat = free_seat(self.state.players)
  self.state.players[name] = { entity = entity, seat = seat, score = 0 }
  entity:set("character", { player = name })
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
  state.round, state.playing, state.winner = state.round + 1, true, ""
  state.clock = self:after(self.params.round_seconds, game.end_round)
  if state.round > 1 then
    for name, player in pairs(state.players) do
      player.score = 0
      self:respawn(name)
    end
    for _, prop in ipairs(world.query { behaviour = "prop" }) do
      prop:script("prop"):go_home()
    end
  end
  world.emit("arena:round", { round = state.round, target = self.params.target })
end

-- A tie for the lead has no winner.
function game:end_round()
  local best, winner, scores = 0, nil, {}
  for name, player in pairs(self.state.players) do
    scores[name] = player.score
    if player.score >= best then
      best, winner = player.score, player.score > best and name or nil
    end
  end
  self:cancel(self.state.clock)
  self.state.playing, self.state.winner = false, winner or ""
  self:after(self.params.pause_seconds, game.begin_round)
  world.emit("arena:finished", { winner = winner, scores = scores })
end

-- Returns whether the points counted.
function game:award(name, points)
  local player = name and self.state.players[name]
  if not player or not self.state.playing then
    return false
  end
  player.score = player.score + points
  world.emit("arena:scored", { player = name, points = points, score = player.score })
  if player.score >= self.params.target then
    self:end_round()
  end
  return true
end

game.events = {
  ["player:joined"] = function(self, data)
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

game.commands = {
  join = {
    description = "Puts the caller in the arena.",
    role = "player",
    run = function(self, _, name)
      if not name then
        return nil, "only a player with a name can join"
      elseif self.state.players[name] then
        return nil, name .. " has joined already"
      end
      local entity = world.create("player", { name = name })
      self:admit(name, entity)
      return { entity = entity }
    end,
  },

  leave = {
    description = "Takes the caller out of the arena.",
    role = "player",
    run = function(self, _, name)
      local player = name and self.state.players[name]
      if not player then
        return nil, "only a player who has joined can leave"
      end
      local entity = player.entity
      self:dismiss(name)
      entity:delete(true)
    end,
  },
}

return game
