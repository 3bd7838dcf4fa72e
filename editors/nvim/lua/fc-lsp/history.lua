--- What the user can go back to, or on to.
local printable = require("fc-lsp.text").printable

local M = {}

local KEPT = 50

--- Shows the last search again.
---@type fun()?
M.resume = nil

--- The terms that the last result suggested.
---@type string[]
M.follow_up = {}

--- Newest first. Neovim's ShaDa file keeps a variable whose name is all capitals.
---@return string[]
function M.queries()
  return vim.g.FC_LSP_HISTORY or {}
end

---@param query string
function M.remember(query)
  if query:find("%S") then
    local others = vim.tbl_filter(function(earlier)
      return earlier ~= query
    end, M.queries())
    vim.g.FC_LSP_HISTORY = vim.list_slice({ query, unpack(others) }, 1, KEPT)
  end
end

---@param result table A `SearchResult`.
function M.note_follow_up(result)
  M.follow_up = vim.tbl_map(printable, result.followUp)
end

--- Follow-up terms, then earlier queries.
---@return string[]
function M.suggestions()
  local earlier = vim.tbl_filter(function(query)
    return not vim.list_contains(M.follow_up, query)
  end, vim.tbl_map(printable, M.queries()))
  return vim.list_extend(vim.list_slice(M.follow_up), earlier)
end

return M
