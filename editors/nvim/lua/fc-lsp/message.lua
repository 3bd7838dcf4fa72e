--- Telling the user things, with no text taken for a command.
local printable = require("fc-lsp.text").printable

local M = {}

local PREFIX = "fc-lsp: "
local KEPT = 3

--- The latest messages that were too long for one line, in full.
---@type string[]
M.shortened = {}

local function fit(text, ending)
  local room = vim.v.echospace - 1
  if vim.fn.strdisplaywidth(text) <= room then
    return text
  end
  text = vim.fn.strcharpart(text, 0, room)
  while text ~= "" and vim.fn.strdisplaywidth(text .. ending) > room do
    text = vim.fn.slice(text, 0, -1)
  end
  return text .. ending
end

--- For what the user asked for just now, or must act on.
---@param text string
function M.warn(text)
  vim.notify(PREFIX .. printable(text), vim.log.levels.WARN)
end

--- For what arrives unasked. A second line would raise a prompt that swallows the user's next key.
---@param text string
---@param level? integer
function M.aside(text, level)
  text = printable(text)
  local line = fit(PREFIX .. text, "… (:Fc status)")
  if line ~= PREFIX .. text and not vim.list_contains(M.shortened, text) then
    M.shortened = vim.list_slice({ text, unpack(M.shortened) }, 1, KEPT)
  end
  vim.cmd.redraw()
  vim.notify(line, level or vim.log.levels.INFO)
end

--- Shown until the next message, and kept nowhere. An empty text clears the line.
---@param text string
function M.passing(text)
  if vim.api.nvim_get_mode().mode == "n" and vim.o.cmdheight > 0 then
    vim.cmd.redraw()
    vim.api.nvim_echo({ { text == "" and "" or fit(PREFIX .. text, "…") } }, false, {})
  end
end

return M
