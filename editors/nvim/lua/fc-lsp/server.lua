--- One server for each project, started by its first request.
local buffers = require("fc-lsp.buffers")
local config = require("fc-lsp.config")
local message = require("fc-lsp.message")
local progress = require("fc-lsp.progress")
local text = require("fc-lsp.text")

local M = {}

local CAPABILITIES = {
  -- Columns then count bytes, as Neovim's own do.
  general = { positionEncodings = { "utf-8" } },
  experimental = {
    fc = { rows = true, commands = { ["fc.allowRemote"] = ":Fc allow", ["fc.reindex"] = ":Fc reindex" } },
  },
}
local OUTDATED = "The `fc-lsp` program is older than this plugin. Update it (:help fc-lsp-install)."
local STOPPED = "The server stopped. Search again to restart it."

---@class fc.Request
---@field method string
---@field params table
---@field on_result fun(result: any)
---@field on_error? fun(error: lsp.ResponseError) Shows the message by default.
---@field on_partial? fun(result: any)
---@field id? integer Set once it is sent.

---@class fc.Server
---@field client? vim.lsp.Client Set once it is initialized.
---@field requests table<string, fc.Request> Those not yet answered, by token.
---@field documents table<string, string>
---@field settings table As last sent.
---@field is_outdated? boolean

---@type table<string, fc.Server> By root.
local servers = {}
local token_count = 0

local function fail(request, err)
  if request.on_error then
    request.on_error(err)
  else
    message.warn(err.message)
  end
end

local function send(server, token)
  local request = server.requests[token]
  local params = vim.tbl_extend("force", request.params, {
    query = request.params.query and text.well_formed(text.with_lines(request.params.query)),
    partialResultToken = request.on_partial and token,
  })
  local settings = config.get().settings
  if not vim.deep_equal(settings, server.settings) then
    server.settings = settings
    server.client:notify("workspace/didChangeConfiguration", { settings = { ["fc-lsp"] = settings } })
  end
  server.documents = buffers.sync(server.client, server.documents)
  local _, id = server.client:request(request.method, params, function(err, result)
    if not server.requests[token] then
      return
    end
    server.requests[token] = nil
    if err then
      fail(request, err)
    else
      request.on_result(result)
    end
  end)
  request.id = id
end

local function handlers(server)
  return {
    ["window/showMessageRequest"] = require("fc-lsp.consent").ask,
    ["window/showMessage"] = function(_, params)
      message.aside(params.message:gsub("^fc%-lsp: ", ""), vim.log.levels.WARN)
    end,
    ["$/progress"] = function(err, params, context)
      if params.value.kind then
        progress.update(context.client_id, params)
        vim.lsp.handlers[context.method](err, params, context)
      elseif server.requests[params.token] then
        server.requests[params.token].on_partial(params.value)
      end
    end,
  }
end

local function ended(root, server, was_asked_to)
  if servers[root] == server then
    servers[root] = nil
  end
  if server.client then
    progress.forget(server.client.id)
  end
  local unanswered = server.requests
  server.requests = {}
  for _, request in pairs(unanswered) do
    fail(
      request,
      { message = server.is_outdated and OUTDATED or STOPPED .. " If it keeps stopping, run :checkhealth fc-lsp." }
    )
  end
  if not was_asked_to and not next(unanswered) then
    message.aside(STOPPED, vim.log.levels.WARN)
  end
end

local function spawn(cmd, dispatchers, on_exit)
  local function exited(code, signal)
    -- Neovim's own report of a crash would cover ours, and does not say what to do.
    dispatchers.on_exit(0, 0)
    vim.schedule(function()
      if vim.v.exiting == vim.NIL then
        on_exit(code == 0 and signal == 0)
      end
    end)
  end
  -- In the project's folder, a command such as `python -m fc_lsp` would import the project's files.
  local options = { cwd = vim.uv.os_homedir() }
  local absolute = { vim.fn.exepath(cmd[1]), unpack(cmd, 2) }
  return vim.lsp.rpc.start(absolute, vim.tbl_extend("force", dispatchers, { on_exit = exited }), options)
end

local function launch(root)
  local options, problems = config.get()
  for _, problem in ipairs(problems) do
    message.warn(problem)
  end
  local server = { requests = {}, documents = {}, settings = options.settings }
  local id = vim.lsp.start({
    name = "fc-lsp",
    cmd = function(dispatchers)
      return spawn(options.cmd, dispatchers, function(was_asked_to)
        ended(root, server, was_asked_to)
      end)
    end,
    root_dir = root,
    init_options = { ["fc-lsp"] = options.settings, workspaceSymbols = false },
    capabilities = CAPABILITIES,
    handlers = handlers(server),
    on_init = function(client)
      server.is_outdated = not vim.tbl_get(client.server_capabilities, "experimental", "fc", "rows")
      if server.is_outdated then
        return client:stop()
      end
      server.client = client
      for token in pairs(server.requests) do
        send(server, token)
      end
    end,
  }, {
    attach = false,
    reuse_client = function()
      return false
    end,
  })
  return id and server
end

--- Returns why it could not, if so.
---@param root string
---@return string?
function M.start(root)
  local server = servers[root]
  if server and not (server.client and server.client:is_stopped()) then
    return
  end
  local problem = config.missing_program()
  servers[root] = not problem and launch(root) or nil
  if not servers[root] then
    return problem or "The server could not be started. See :checkhealth fc-lsp."
  end
end

--- No callback runs before this returns, or after the request is cancelled.
---@param root string
---@param request fc.Request
---@return fun() cancel
function M.request(root, request)
  local problem = M.start(root)
  local server = servers[root] or { requests = {} }
  token_count = token_count + 1
  local token = "fc-lsp.nvim/" .. token_count
  server.requests[token] = request
  if problem then
    vim.schedule(function()
      if server.requests[token] then
        fail(request, { message = problem })
      end
    end)
  elseif server.client then
    send(server, token)
  end
  return function()
    if server.requests[token] and request.id then
      server.client:cancel_request(request.id)
    end
    server.requests[token] = nil
  end
end

---@return string[]
function M.roots()
  return vim.tbl_keys(servers)
end

vim.api.nvim_create_autocmd("BufWritePost", {
  group = vim.api.nvim_create_augroup("fc-lsp", {}),
  desc = "Let the next search see a save without waiting for the file watcher",
  callback = function(event)
    for _, server in pairs(servers) do
      if server.client and buffers.is_file(event.buf) then
        server.client:notify("textDocument/didSave", { textDocument = { uri = vim.uri_from_fname(event.match) } })
      end
    end
  end,
})

return M
