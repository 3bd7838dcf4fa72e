--- Searches that are asked once and answered in the quickfix list.
local Quickfix = require("fc-lsp.quickfix")
local buffers = require("fc-lsp.buffers")
local config = require("fc-lsp.config")
local history = require("fc-lsp.history")
local message = require("fc-lsp.message")
local progress = require("fc-lsp.progress")
local rows = require("fc-lsp.rows")
local server = require("fc-lsp.server")

local M = {}

--- How to stop the running search of each kind. A deep one carries on beside local ones.
---@type table<"local"|"deep", fun()>
local running = {}

---@param kind "local"|"deep"
function M.stop(kind)
  if running[kind] then
    running[kind]()
  end
end

local function whereabouts()
  return { vim.api.nvim_get_current_win(), vim.fn.getcurpos(), vim.b.changedtick, vim.api.nvim_get_mode().mode }
end

local function report(kind, result)
  local parts = { #result.hits == 0 and "No hits." or #result.hits == 1 and "1 hit." or #result.hits .. " hits." }
  if (result.total or 0) > #result.hits then
    parts = { ("%d of %d uses."):format(#result.hits, result.total) }
  end
  -- The line may be cut, and the notices about this search follow those about the index.
  for notice in vim.iter(result.notices):rev() do
    table.insert(parts, notice.message)
  end
  if #result.notices == 0 and #history.follow_up > 0 then
    table.insert(parts, ":Fc history has follow-up terms.")
  end
  local level = #result.notices > 0 and vim.log.levels.WARN or vim.log.levels.INFO
  message.aside((kind == "deep" and "Deep search ended. " or "") .. table.concat(parts, " "), level)
end

---@param root string
---@param kind "local"|"deep"
---@param title string
---@param method string
---@param params table
local function run(root, kind, title, method, params)
  M.stop(kind)
  local list, is_open, asked_at = Quickfix.new(), false, nil
  -- By then a prompt or a picker has given the window back.
  vim.schedule(function()
    asked_at = whereabouts()
  end)

  local function resume()
    list:open(true)
  end

  local function show(result, suffix)
    list:fill(title .. suffix, rows.of(result))
    history.note_follow_up(result)
    if #list.rows > 0 then
      history.resume = resume
      if not is_open then
        is_open = true
        local is_first_answer = kind == "local" or suffix ~= ""
        list:open(is_first_answer and vim.deep_equal(asked_at, whereabouts()))
      end
    end
  end

  local unfollow = progress.follow()
  local function finish(suffix)
    running[kind] = nil
    list:fill(title .. suffix, list.rows)
    unfollow()
  end

  local cancel = server.request(root, {
    method = method,
    params = vim.tbl_extend("keep", params, { wait = true }),
    on_partial = function(result)
      show(result, " (local hits so far)")
    end,
    on_result = function(result)
      finish("")
      show(result, "")
      report(kind, result)
    end,
    on_error = function(err)
      finish(" (failed)")
      if is_open then
        message.aside(err.message, vim.log.levels.WARN)
      else
        message.warn(err.message)
      end
    end,
  })
  running[kind] = function()
    cancel()
    finish(" (cancelled)")
  end
end

---@param root string
---@param query string
function M.search(root, query)
  history.remember(query)
  run(root, "local", "Fc search " .. query, "fc/search", { query = query, limit = config.limit(query) })
end

---@param root string
---@param query string
function M.deep(root, query)
  history.remember(query)
  run(root, "deep", "Fc deep " .. query, "fc/search", { query = query, mode = "hybrid", limit = config.limit(query) })
end

--- Code like these lines of the current buffer, counted from 1.
---@param root string
---@param first integer
---@param last integer
function M.related(root, first, last)
  run(root, "local", ("Fc related %s:%d"):format(vim.fn.expand("%:t"), first), "fc/related", {
    textDocument = { uri = buffers.uri(0) },
    limit = config.limit(),
    range = { start = { line = first - 1, character = 0 }, ["end"] = { line = last, character = 0 } },
  })
end

---@param root string
---@param name string
function M.uses(root, name)
  run(root, "local", "Fc uses " .. name, "fc/uses", { name = name })
end

function M.cancel()
  local outcome = next(running) and "Cancelled." or "No search is running."
  for _, stop in pairs(running) do
    stop()
  end
  message.aside(outcome)
end

return M
