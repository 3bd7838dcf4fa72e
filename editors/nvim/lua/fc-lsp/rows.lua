--- Hits as Neovim shows them and jumps to them.
local printable = require("fc-lsp.text").printable

local M = {}

-- The rank, the source, the gaps, and a picker's pointer and scroll bar.
local MARGINS = 15

---@class fc.Row Lines and byte columns count from 1. All text but `file` is safe to show.
---@field rank integer
---@field source "local"|"deep"
---@field title string
---@field path string
---@field file string
---@field line integer
---@field column integer
---@field end_column integer Exclusive.

for name, link in pairs({ FcRank = "Comment", FcLocal = "Comment", FcDeep = "Special", FcPath = "Directory" }) do
  vim.api.nvim_set_hl(0, name, { link = link, default = true })
end

---@param result table A `SearchResult`.
---@return fc.Row[]
function M.of(result)
  local rows = {}
  for rank, hit in ipairs(result.hits) do
    local cursor = hit.selectionRange
    rows[rank] = {
      rank = rank,
      source = hit.source == "remote" and "deep" or "local",
      title = printable(hit.title),
      path = printable(hit.path),
      file = vim.uri_to_fname(hit.location.uri),
      line = cursor.start.line + 1,
      column = cursor.start.character + 1,
      end_column = cursor["end"].character + 1,
    }
  end
  return rows
end

--- Drops leading folders, as a list that is too narrow would drop the file name and the line.
local function shortened(place, room)
  local rest, prefix = place, ""
  while vim.fn.strdisplaywidth(prefix .. rest) > room and rest:find("/") do
    rest, prefix = rest:match("/(.*)"), "…/"
  end
  return prefix .. rest
end

--- A picker's line, as pairs of text and highlight group.
---@param row fc.Row
---@param window integer The list's.
---@return { [1]: string, [2]: string? }[]
function M.chunks(row, window)
  local room = vim.fn.winwidth(window) - MARGINS - vim.fn.strdisplaywidth(row.title)
  return {
    { ("%2d "):format(row.rank), "FcRank" },
    { ("%-6s"):format(row.source), row.source == "deep" and "FcDeep" or "FcLocal" },
    { row.title .. "  " },
    { shortened(("%s:%d"):format(row.path, row.line), room), "FcPath" },
  }
end

--- The row that stands for the same place, or the first.
---@param rows fc.Row[]
---@param wanted? { file: string, line: integer }
---@return integer
function M.rank_of(rows, wanted)
  local same = wanted
    and vim.iter(rows):find(function(row)
      return row.file == wanted.file and row.line == wanted.line
    end)
  return same and same.rank or 1
end

--- Goes by buffer number, so that no file name reaches a command line.
---@param row fc.Row
---@param split? "split"|"vsplit"|"tab split"
function M.jump(row, split)
  vim.cmd("normal! m'")
  if split then
    vim.cmd(split)
  end
  local buffer = vim.fn.bufadd(row.file)
  vim.bo[buffer].buflisted = true
  vim.cmd.buffer({ buffer, mods = { keepjumps = true } })
  vim.fn.cursor(row.line, row.column)
  vim.cmd("normal! zvzz")
end

return M
