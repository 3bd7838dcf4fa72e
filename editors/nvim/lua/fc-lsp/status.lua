--- `fc/status` in words.
local buffers = require("fc-lsp.buffers")
local message = require("fc-lsp.message")
local printable = require("fc-lsp.text").printable
local server = require("fc-lsp.server")

local M = {}

---@param status table
---@return string[]
function M.lines(status)
  local lines = {}
  local function add(format, ...)
    table.insert(lines, printable(format:format(...)))
  end
  for _, folder in ipairs(status.folders) do
    add("%s: %s, %d files, %d to do", vim.fn.fnamemodify(folder.path, ":~"), folder.state, folder.files, folder.pending)
    for reason, count in vim.spairs(folder.skipped) do
      add("Skipped, %s: %d", reason, count)
    end
    add("Watcher: %s", folder.watcher.state)
  end
  add("Model: %s", status.model.state)
  local remote = status.remote
  add("Deep search: %s", remote.forbidden and "forbidden" or remote.allowedFolders[1] and "allowed" or "asks first")
  if status.file then
    add("This file: %s", status.file.message)
  end
  for _, notice in ipairs(status.notices) do
    add("%s: %s", notice.code, notice.message)
  end
  return lines
end

---@param root string
function M.show(root)
  local file = buffers.is_file(0) and vim.uri_from_bufnr(0) or nil
  local function ask(uri)
    server.request(root, {
      method = "fc/status",
      params = { uri = uri },
      on_result = function(status)
        -- The answer about a file waits for indexing to end.
        if file and not uri and status.state == "ready" then
          return ask(file)
        end
        local lines = M.lines(status)
        for _, text in ipairs(message.shortened) do
          table.insert(lines, "Earlier: " .. text)
        end
        vim.notify(table.concat(lines, "\n"))
      end,
    })
  end
  ask()
end

return M
