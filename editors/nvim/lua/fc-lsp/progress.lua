--- The work that the servers report, for the message line and for status lines.
local message = require("fc-lsp.message")
local printable = require("fc-lsp.text").printable

local M = {}

---@type { client_id: integer, token: lsp.ProgressToken, title: string, message?: string }[]
local running = {}

--- The newest piece of work.
function M.text()
  local work = running[#running]
  return work and printable(work.title .. (work.message and ": " .. work.message or "…")) or ""
end

local function changed()
  vim.api.nvim_exec_autocmds("User", { pattern = "FcActivity", modeline = false })
end

local function remove(is_over)
  running = vim.tbl_filter(function(work)
    return not is_over(work)
  end, running)
end

---@param client_id integer
---@param params lsp.ProgressParams
function M.update(client_id, params)
  local value = params.value
  local function is_this(work)
    return work.client_id == client_id and work.token == params.token
  end
  if value.kind == "begin" then
    table.insert(running, { client_id = client_id, token = params.token, title = value.title })
  elseif value.kind == "end" then
    remove(is_this)
  else
    local work = vim.iter(running):find(is_this) or {}
    work.message = value.message
  end
  changed()
end

---@param client_id integer
function M.forget(client_id)
  remove(function(work)
    return work.client_id == client_id
  end)
  changed()
end

--- Show the work in the message line until the returned function is called.
---@return fun()
function M.follow()
  local id = vim.api.nvim_create_autocmd("User", {
    pattern = "FcActivity",
    callback = function()
      message.passing(M.text())
    end,
  })
  message.passing(M.text() == "" and "Searching…" or M.text())
  return function()
    vim.api.nvim_del_autocmd(id)
    message.passing("")
  end
end

return M
