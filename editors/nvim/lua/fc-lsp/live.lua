--- The search behind a live picker. It has one request out at a time, so typing needs no debounce.
local Quickfix = require("fc-lsp.quickfix")
local config = require("fc-lsp.config")
local history = require("fc-lsp.history")
local printable = require("fc-lsp.text").printable
local paste = require("fc-lsp.paste")
local progress = require("fc-lsp.progress")
local rows = require("fc-lsp.rows")
local server = require("fc-lsp.server")

local INDEXING_REFRESH_MS = 300
local TYPING_PAUSE_MS = 200
local namespace = vim.api.nvim_create_namespace("fc-lsp.live")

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
---@field private typed string
---@field private is_refined? boolean
---@field private is_indexing? boolean
---@field private has_moved? boolean A key was pressed that did not change the text.
---@field private stop_improving fun()
local Live = {}
Live.__index = Live

---@param root string
---@param query string
---@return fc.Live
function Live.new(root, query)
  return setmetatable({ root = root, query = query, typed = query, rows = {}, stop_improving = function() end }, Live)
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
    else
      self:improve()
    end
    self.view.show(rows_changed)
  end
end

---@private
function Live:request(refine, on_error)
  local query = self.query
  return server.request(self.root, {
    method = "fc/search",
    params = { query = query, limit = config.limit(query), refine = refine },
    on_result = function(result)
      history.note_follow_up(result)
      self.is_refined = refine
      self.is_indexing = vim.iter(result.notices):any(function(notice)
        return notice.code == "FC_INDEXING"
      end)
      local note = result.notices[1] and result.notices[1].message
      if self.is_indexing then
        note = progress.text() ~= "" and progress.text() or "Indexing…"
      end
      self:settle(query, rows.of(result), note)
    end,
    on_error = on_error,
  })
end

--- Asks again after a pause: for the hits that indexing has added, or else for the refined order.
---@private
function Live:improve()
  self.stop_improving()
  if self.has_moved or (self.is_refined and not self.is_indexing) then
    return
  end
  local is_wanted, cancel = true, function() end
  vim.defer_fn(function()
    if is_wanted and self.view.is_open() then
      -- The rows that are there stand if this fails.
      cancel = self:request(not self.is_indexing, function() end)
    end
  end, self.is_indexing and INDEXING_REFRESH_MS or TYPING_PAUSE_MS)
  self.stop_improving = function()
    is_wanted = false
    cancel()
  end
end

--- Ask for the present query, unless an answer is still to come.
---@private
function Live:send(refine)
  self.stop_improving()
  if self.is_waiting then
    return
  end
  self.is_waiting = true
  local query = self.query
  -- A half-typed filter is an error too, so it gets no more than the title.
  self:request(refine or false, function(err)
    self.is_refined, self.is_indexing = true, false
    self:settle(query, {}, query ~= "" and err.message or nil)
  end)
end

--- For once the picker has opened. The rows of a resumed search may be out of date.
function Live:enter()
  paste.is_prompting = function()
    return self.view ~= nil and self.view.is_open()
  end
  -- Each picker has keys of its own for moving, which the user can change. So any key holds the list still.
  vim.on_key(function(_, typed)
    if typed ~= "" and #self.rows > 0 then
      self.has_moved = true
      self.stop_improving()
    end
  end, namespace)
  self.has_moved = rows.rank_of(self.rows, self.chosen) > 1
  self:send(self.is_refined)
end

---@param typed string
function Live:ask(typed)
  local is_edit = typed ~= self.typed
  self.typed, self.query = typed, vim.trim(typed)
  self.has_moved = self.has_moved and not is_edit
  if self.query ~= self.answered then
    self:send()
  elseif is_edit and not self.is_waiting then
    self:improve()
  end
end

--- For the picker to call as it closes.
---@param chosen? fc.Row
function Live:leave(chosen)
  vim.on_key(nil, namespace)
  self.stop_improving()
  self.chosen, self.typed = chosen, self.query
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
