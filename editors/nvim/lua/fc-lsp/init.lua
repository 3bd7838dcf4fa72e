local M = {}

--- What fc-lsp is busy with, as plain text; empty when it is idle.
---@return string
function M.activity()
  return require("fc-lsp.progress").text()
end

return M
