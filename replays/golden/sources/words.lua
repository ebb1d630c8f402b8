-- Bytes above 127 matter here: C's char is signed on x86-64 and unsigned on aarch64.
local words = { "zebra", "Émile", "apple", "Zoo", "ångström", "10", "9", "日本", "", "a b", "ß" }

local function shuffled()
  local list = {}
  for i = 1, 24 do
    list[i] = { word = words[math.random(#words)], rank = math.random(4), place = i }
  end
  return list
end

local function order(list, before)
  table.sort(list, before)
  local places = {}
  for i, item in ipairs(list) do
    places[i] = item.place
  end
  return table.concat(places, " ")
end

return {
  state = { sorted = "", keys = "", formatted = "", matched = "", counts = {} },
  update = function(self)
    local list, state = shuffled(), self.state
    state.sorted = order(list, function(a, b) return a.word < b.word end)
      .. order(list, function(a, b) return a.rank > b.rank end)

    local set, keys = { [true] = 1, [2.5] = 1, [-3] = 1 }, {}
    for _, item in ipairs(list) do
      set[item.word] = item.place
    end
    for key in pairs(set) do
      keys[#keys + 1] = tostring(key)
    end
    state.keys = table.concat(keys, "|")

    local word, x = list[1].word, (math.random() - 0.5) * 10 ^ math.random(-12, 18)
    state.counts[word] = (state.counts[word] or 0) + 1
    state.formatted = string.format("%8.3f %e %g %+d %#x %-12s %q %.0f", x, x, x, list[2].place, -world.tick(), word,
      word, world.tick() + 0.5) .. tonumber(string.format("%.9e", x)) .. tonumber("0x1.8p" .. list[3].rank)
    state.matched = state.keys:upper():gsub("[%a%d]+", string.reverse) .. select(2, state.keys:gsub("[\128-\255]", ""))
      .. utf8.len(state.keys) .. (word:byte(1) or 0)
  end,
}
