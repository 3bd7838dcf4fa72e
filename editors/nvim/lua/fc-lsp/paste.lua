--- A prompt holds one line, so text that is pasted into ours gets a mark for each line end.
local on_one_line = require("fc-lsp.text").on_one_line

local M = {}

--- Says whether the cursor is in a prompt of ours.
---@type fun(): boolean
M.is_prompting = function()
  return false
end

local function is_ours()
  return M.is_prompting() or (vim.fn.getcmdtype() == ":" and vim.fn.getcmdline():find("^%s*Fc%s"))
end

vim.paste = (function(paste)
  return function(lines, phase)
    return paste(is_ours() and { on_one_line(table.concat(lines, "\n")) } or lines, phase)
  end
end)(vim.paste)

return M
