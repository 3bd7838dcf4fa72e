--- `:Fc status`: the server's own sentences.
local buffers = require("fc-lsp.buffers")
local message = require("fc-lsp.message")
local server = require("fc-lsp.server")

local M = {}

---@param root string
function M.show(root)
  local file = buffers.uri(0)
  local function ask(uri)
    server.request(root, {
      method = "fc/status",
      params = { uri = uri },
      on_result = function(status)
        -- The answer about a file waits for indexing to end.
        if file and not uri and status.state == "ready" then
          return ask(file)
        end
        local lines = status.sentences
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
