-- Collapses under too much stock.
return {
  params = { limit = 10 },
  state = { load = 0 },
  update = function(self)
    local load = 0
    for _, item in ipairs(self.entity:children()) do
      load = load + item:get("stock.count")
    end
    self.state.load = load
    if load > self.params.limit then
      self.entity:delete()
    end
  end,
}
