local config = require("fc-lsp.config")
local server = require("fc-lsp.server")

local M = {}

local PATIENCE_MS = 10000

local function check_program()
  local missing = config.missing_program()
  if missing then
    return vim.health.error(missing)
  end
  local cmd = config.get().cmd
  local started, process = pcall(vim.system, vim.list_extend(vim.list_slice(cmd), { "--version" }), { text = true })
  local done = started and process:wait(PATIENCE_MS) or { stderr = tostring(process) }
  if done.code == 0 then
    vim.health.ok(("%s (%s)"):format(vim.trim(done.stdout), vim.fn.exepath(cmd[1])))
  else
    vim.health.error(("`%s` does not run: %s"):format(cmd[1], done.stderr), "Install it again: :help fc-lsp-install")
  end
end

local function check_server(root)
  local lines
  local cancel = server.request(root, {
    method = "fc/status",
    params = vim.empty_dict(),
    on_result = function(status)
      lines = status.sentences
    end,
  })
  local function is_answered()
    return lines ~= nil
  end
  if vim.wait(PATIENCE_MS, is_answered) then
    vim.health.ok(table.concat(lines, "\n"))
  else
    cancel()
    vim.health.error("A server does not answer.", "Restart Neovim.")
  end
end

function M.check()
  vim.health.start("Setup")
  check_program()
  local options, problems = config.get()
  for _, problem in ipairs(problems) do
    vim.health.error(problem, ":help fc-lsp-options")
  end
  local picker = require("fc-lsp.pickers").find()
  if picker then
    vim.health.ok("Live search opens in " .. picker .. ".")
  elseif options.picker == "auto" or options.picker == "none" then
    vim.health.info("`:Fc search` prompts for a query. With snacks, telescope or fzf-lua it searches as you type.")
  else
    vim.health.warn(options.picker .. " is not installed.", "Install it, or change vim.g.fc_lsp.picker.")
  end

  vim.health.start("Servers")
  for _, root in ipairs(server.roots()) do
    check_server(root)
  end
  vim.health.info(
    "A project's server starts with its first search. Errors are logged in " .. vim.lsp.log.get_filename()
  )
  vim.health.info("`fc-lsp doctor` in a shell checks the model, cache, watcher and credential.")
end

return M
