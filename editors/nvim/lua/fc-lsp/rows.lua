--- Hits as Neovim shows them and jumps to them.
local buffers = require("fc-lsp.buffers")
local printable = require("fc-lsp.text").printable

local M = {}

-- The rank, the gaps, and a picker's pointer and scroll bar.
local MARGINS = 11
local TITLE_SHARE, PATH_SHARE = 0.25, 0.36

---@alias fc.Chunk { [1]: string, [2]: string? } Text and its highlight group.

---@class fc.Row Lines and byte columns count from 1. All text but `file` is safe to show.
---@field rank integer
---@field tag? string The kind of use, or "deep".
---@field title string
---@field code string[] The line in pieces, of which every second one matched.
---@field path string
---@field file? string
---@field buffer? integer In place of `file`, for a buffer without a name.
---@field line integer
---@field column integer
---@field end_column integer Exclusive.

local function define_highlights()
  for name, link in pairs({ FcRank = "Comment", FcDeep = "Special", FcTitle = "Function", FcPath = "Comment" }) do
    vim.api.nvim_set_hl(0, name, { link = link, default = true })
  end
  -- No colour of a scheme stands out both on the cursor's line and off it.
  vim.api.nvim_set_hl(0, "FcMatch", { bold = true, underline = true, default = true })
end
define_highlights()
vim.api.nvim_create_autocmd("ColorScheme", { callback = define_highlights })

---@param result table A `SearchResult`.
---@return fc.Row[]
function M.of(result)
  local rows = {}
  for rank, hit in ipairs(result.hits) do
    local cursor, buffer = hit.selectionRange, buffers.unnamed(hit.location.uri)
    rows[rank] = {
      rank = rank,
      tag = hit.use or hit.source == "remote" and "deep" or nil,
      title = hit.row.title,
      code = hit.row.code,
      path = printable(hit.shownPath),
      file = not buffer and vim.uri_to_fname(hit.location.uri) or nil,
      buffer = buffer,
      line = cursor.start.line + 1,
      column = cursor.start.character + 1,
      end_column = cursor["end"].character + 1,
    }
  end
  return rows
end

--- The buffer that holds the row's text, if one does.
---@param row fc.Row
---@return integer?
function M.buffer(row)
  return row.buffer or buffers.loaded(row.file)
end

local width = vim.api.nvim_strwidth

--- Drops leading folders, as a list that is too narrow would drop the file name and the line.
local function shortened(place, room)
  local rest, prefix = place, ""
  while width(prefix .. rest) > room and rest:find("/") do
    rest, prefix = rest:match("/(.*)"), "…/"
  end
  return prefix .. rest
end

--- Cuts or pads the chunks to just that many cells.
local function fitted(chunks, room)
  local kept = {}
  for _, chunk in ipairs(chunks) do
    local text = chunk[1]
    if width(text) > room then
      repeat
        text = vim.fn.slice(text, 0, math.min(-1, math.floor((room - width(text)) / 2)))
      until width(text) < room or text == ""
      vim.list_extend(kept, { { text, chunk[2] }, { ("…"):rep(math.min(1, room)) } })
      room = room - width(text) - 1
      break
    end
    table.insert(kept, chunk)
    room = room - width(text)
  end
  table.insert(kept, { (" "):rep(room) })
  return kept
end

--- A `Class.method` that is too wide for the room loses its class.
local function heading(row, room)
  local tag = row.tag and ("[%s] "):format(row.tag) or ""
  local title = room and width(tag .. row.title) > room and row.title:gsub("^.+%.(.)", "…%1") or row.title
  return { { tag, "FcDeep" }, { title, "FcTitle" } }
end

local function code(row)
  local chunks = {}
  for index, piece in ipairs(row.code) do
    chunks[index] = { piece, index % 2 == 0 and "FcMatch" or nil }
  end
  return chunks
end

--- The row without its place, for lists that show the place themselves.
---@param row fc.Row
---@return fc.Chunk[]
function M.summary(row)
  local chunks = heading(row)
  table.insert(chunks, { row.title ~= "" and "  " or "" })
  return vim.list_extend(chunks, code(row))
end

--- A picker's line.
---@param row fc.Row
---@param window integer The list's.
---@return fc.Chunk[]
function M.chunks(row, window)
  local room = math.max(0, vim.fn.winwidth(window) - MARGINS)
  local place = shortened(("%s:%d"):format(row.path, row.line), room * PATH_SHARE)
  local title_room = math.floor(room * TITLE_SHARE)
  local chunks = { { ("%2d "):format(row.rank), "FcRank" } }
  table.insert(vim.list_extend(chunks, fitted(heading(row, title_room), title_room)), { "  " })
  vim.list_extend(chunks, fitted(code(row), math.max(0, room - title_room - width(place))))
  return vim.list_extend(chunks, { { "  " }, { place, "FcPath" } })
end

--- The chunks as one text, and the byte span and group of each highlight in it.
---@param chunks fc.Chunk[]
---@return string, { [1]: integer[], [2]: string }[]
function M.joined(chunks)
  local text, highlights = "", {}
  for _, chunk in ipairs(chunks) do
    if chunk[2] and chunk[1] ~= "" then
      table.insert(highlights, { { #text, #text + #chunk[1] }, chunk[2] })
    end
    text = text .. chunk[1]
  end
  return text, highlights
end

--- The row that stands for the same place, or the first.
---@param rows fc.Row[]
---@param wanted? fc.Row
---@return integer
function M.rank_of(rows, wanted)
  local same = wanted
    and vim.iter(rows):find(function(row)
      return row.path == wanted.path and row.line == wanted.line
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
  local buffer = row.buffer or vim.fn.bufadd(row.file)
  vim.bo[buffer].buflisted = true
  vim.cmd.buffer({ buffer, mods = { keepjumps = true } })
  vim.fn.cursor(row.line, row.column)
  vim.cmd("normal! zvzz")
end

return M
