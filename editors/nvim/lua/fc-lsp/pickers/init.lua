--- Choosing the picker plugin, and opening a live search in it.
local Live = require("fc-lsp.live")
local config = require("fc-lsp.config")
local history = require("fc-lsp.history")
local message = require("fc-lsp.message")
local server = require("fc-lsp.server")

local M = {}

--- The first that is installed, of those that the options allow.
---@return string?
function M.find()
  local wanted = config.get().picker
  return vim.iter({ "snacks", "telescope", "fzf-lua" }):find(function(name)
    return (wanted == "auto" or wanted == name) and pcall(require, name)
  end)
end

local function show(name, live)
  local problem = server.start(live.root)
  if problem then
    return message.warn(problem)
  end
  history.resume = function()
    show(name, live)
  end
  require("fc-lsp.pickers." .. name).open(live)
  live:enter()
end

---@param name string
---@param root string
---@param query string
function M.open(name, root, query)
  show(name, Live.new(root, query))
end

return M
