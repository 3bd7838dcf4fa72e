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
local namespace = vim.api.nvim_create_namespace("fc-lsp.quickfix")

---@return fc.Quickfix
function Quickfix.new()
  return setmetatable({ title = "", rows = {} }, Quickfix)
end

---@param row fc.Row
local function item(row)
  local text = rows.joined(rows.summary(row))
  return { filename = row.file, bufnr = row.buffer, module = row.path, lnum = row.line, col = row.column, text = text }
end

--- Marks the words in the quickfix window, if that shows this list. Each line ends with its row's text.
---@private
function Quickfix:highlight()
  local shown = vim.fn.getqflist({ id = 0, qfbufnr = 0 })
  if shown.id ~= self.id or shown.qfbufnr == 0 then
    return
  end
  vim.api.nvim_buf_clear_namespace(shown.qfbufnr, namespace, 0, -1)
  for index, line in ipairs(vim.api.nvim_buf_get_lines(shown.qfbufnr, 0, #self.rows, false)) do
    local text, highlights = rows.joined(rows.summary(self.rows[index]))
    for _, each in ipairs(vim.endswith(line, text) and highlights or {}) do
      local start, finish = #line - #text + each[1][1], #line - #text + each[1][2]
      local mark = { end_col = finish, hl_group = each[2], invalidate = true, undo_restore = false }
      vim.api.nvim_buf_set_extmark(shown.qfbufnr, namespace, index - 1, start, mark)
    end
  end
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
    -- Neovim calls this whenever it draws the list, and uses its own format for what it leaves out.
    local function on_draw()
      vim.schedule(function()
        self:highlight()
      end)
      return {}
    end
    local items = vim.tbl_map(item, self.rows)
    vim.fn.setqflist({}, " ", { nr = "$", title = self.title, items = items, quickfixtextfunc = on_draw })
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
