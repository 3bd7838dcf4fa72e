--- One search's quickfix list.
local printable = require("fc-lsp.text").printable
local rows = require("fc-lsp.rows")

---@class fc.Quickfix
---@field id? integer
---@field title string
---@field rows fc.Row[]
local Quickfix = {}
Quickfix.__index = Quickfix

local HEIGHT = 10

---@return fc.Quickfix
function Quickfix.new()
  return setmetatable({ title = "", rows = {} }, Quickfix)
end

---@param row fc.Row
local function item(row)
  local text = ("[%s] %s"):format(row.source, row.title)
  return { filename = row.file, module = row.path, lnum = row.line, col = row.column, text = text }
end

--- Neovim keeps only its latest lists, so ours may be gone.
---@private
function Quickfix:find()
  local list = self.id and vim.fn.getqflist({ id = self.id, nr = 0, idx = 0 })
  return list and list.id == self.id and list or nil
end

--- Replaces the rows in place, even under a newer list. A hit that the user has stepped to stays current.
---@param title string
---@param new fc.Row[]
function Quickfix:fill(title, new)
  local list = self:find()
  local current = list and list.idx > 1 and self.rows[list.idx] or nil
  self.title, self.rows = printable(title), new
  if list then
    local items = vim.tbl_map(item, new)
    vim.fn.setqflist({}, "r", { id = self.id, title = self.title, items = items, idx = rows.rank_of(new, current) })
  end
end

---@param take_focus boolean
function Quickfix:open(take_focus)
  if not self:find() then
    vim.fn.setqflist({}, " ", { nr = "$", title = self.title, items = vim.tbl_map(item, self.rows) })
    self.id = vim.fn.getqflist({ id = 0 }).id
  end
  -- No window can be opened from the command-line window.
  if vim.fn.getcmdwintype() ~= "" then
    return
  end
  local window = vim.api.nvim_get_current_win()
  vim.cmd(("silent %dchistory"):format(self:find().nr))
  vim.cmd("botright copen " .. HEIGHT)
  if not take_focus then
    vim.api.nvim_set_current_win(window)
  end
end

return Quickfix
