--- The search behind a live picker. It has one request out at a time, so typing needs no debounce.
local Quickfix = require("fc-lsp.quickfix")
local config = require("fc-lsp.config")
local history = require("fc-lsp.history")
local printable = require("fc-lsp.text").printable
local progress = require("fc-lsp.progress")
local rows = require("fc-lsp.rows")
local server = require("fc-lsp.server")

local INDEXING_REFRESH_MS = 300

---@class fc.View What a picker plugin must do.
---@field is_open fun(): boolean
---@field show fun(rows_changed: boolean) Draw the title, and the rows if they changed.

---@class fc.Live
---@field root string
---@field query string What is typed.
---@field answered? string The query that `rows` belong to.
---@field rows fc.Row[]
---@field chosen? fc.Row Where the picker's cursor was when it closed.
---@field view fc.View
---@field private note? string
---@field private is_waiting? boolean
---@field private refresh? uv.uv_timer_t
local Live = {}
Live.__index = Live

---@param root string
---@param query string
---@return fc.Live
function Live.new(root, query)
  return setmetatable({ root = root, query = query, rows = {} }, Live)
end

function Live:title()
  return ("Fc search (%s)"):format(self.note or config.get().deep_key .. " goes deep")
end

---@private
function Live:settle(query, new, note)
  local rows_changed = not vim.deep_equal(new, self.rows)
  self.is_waiting, self.answered, self.rows, self.note = false, query, new, note and printable(note)
  if self.view.is_open() then
    if query ~= self.query then
      self:send()
    end
    self.view.show(rows_changed)
  end
end

---@private
function Live:refresh_soon()
  if not self.refresh or self.refresh:is_closing() then
    self.refresh = vim.defer_fn(function()
      if self.view.is_open() then
        self:send()
      end
    end, INDEXING_REFRESH_MS)
  end
end

--- Ask for the present query, unless an answer is still to come.
function Live:send()
  if self.is_waiting then
    return
  end
  self.is_waiting = true
  local query = self.query
  server.request(self.root, {
    method = "fc/search",
    params = { query = query, limit = config.get().limit },
    on_result = function(result)
      history.note_follow_up(result)
      local note = result.notices[1] and result.notices[1].message
      for _, notice in ipairs(result.notices) do
        if notice.code == "FC_INDEXING" then
          note = progress.text() ~= "" and progress.text() or "Indexing…"
          self:refresh_soon()
        end
      end
      self:settle(query, rows.of(result), note)
    end,
    -- A half-typed filter is an error too, so it gets no more than the title.
    on_error = function(err)
      self:settle(query, {}, query ~= "" and err.message or nil)
    end,
  })
end

---@param typed string
function Live:ask(typed)
  self.query = vim.trim(typed)
  if self.query ~= self.answered then
    self:send()
  end
end

--- For the picker to call as it closes.
---@param chosen? fc.Row
function Live:leave(chosen)
  self.chosen = chosen
  history.remember(self.query)
end

--- For the picker to call once it has closed.
---@param typed string
function Live:go_deep(typed)
  require("fc-lsp.search").deep(self.root, vim.trim(typed))
end

--- For the picker to call once it has closed.
function Live:export()
  local list = Quickfix.new()
  list:fill("Fc search " .. self.query, self.rows)
  list:open(true)
end

return Live
