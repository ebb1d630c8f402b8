-- Results go into the state as text too, since it refuses NaN and infinity, and would hide the sign of a zero.
local edges = { 0.0, -0.0, 1, -1, 0.5, -7.25, 3, 1e-310, 1e22, 1e308, 2 ^ 53, 2 ^ 63, -2 ^ 63, math.huge, -math.huge,
  0 / 0, -(0 / 0), math.maxinteger, math.mininteger }
local unary = { "abs", "acos", "asin", "atan", "cos", "deg", "exp", "log", "rad", "sin", "sqrt", "tan" }

local function exactly(x)
  return string.format("%.17g", x)
end

local function results(a, b)
  local list = { a + b, a * b, a / b, a ^ b, -a, math.atan(a, b), math.log(a, b), math.min(a, b), math.max(a, b),
    (a + 0.0) % b, (a + 0.0) // b, math.fmod(a + 0.0, b), math.tointeger(a) or 0, select(2, math.modf(a)) }
  for _, name in ipairs(unary) do
    list[#list + 1] = math[name](a)
  end
  for i, x in ipairs(list) do
    list[i] = exactly(x) .. " " .. x .. " " .. tostring(x)
  end
  return table.concat(list, ",") .. tostring(a < b) .. tostring(a == b)
end

return {
  state = { edges = "", drawn = "", bits = 0 },
  update = function(self)
    local tick = world.tick()
    self.state.edges = results(edges[tick % #edges + 1], edges[tick // #edges % #edges + 1])
    self.state.drawn = results((math.random() - 0.5) * 10 ^ math.random(-3, 6), math.random() * 8 - 2)
    self.state.bits = (self.state.bits * 6364136223846793005 + tick << tick % 7) >> 12 ~ math.floor(tick / 3)
  end,
}
