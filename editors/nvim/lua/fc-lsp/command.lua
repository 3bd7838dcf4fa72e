--- `:Fc` and its completion.
local buffers = require("fc-lsp.buffers")
local history = require("fc-lsp.history")
local message = require("fc-lsp.message")
local on_one_line = require("fc-lsp.text").on_one_line
local paste = require("fc-lsp.paste")
local pickers = require("fc-lsp.pickers")
local search = require("fc-lsp.search")
local server = require("fc-lsp.server")
local with_lines = require("fc-lsp.text").with_lines

local M = {}

local FILTERS = { "path:", "-path:", "lang:", "uses:", "in:auto", "in:code", "in:docs", "in:config", "in:all" }

--- The text of the command's range on one line: just the selected part, if the range is the Visual area.
local function selected_text(call)
  if call.range == 0 then
    return ""
  end
  local from, to = vim.fn.getpos("'<"), vim.fn.getpos("'>")
  local is_visual = from[2] == call.line1 and to[2] == call.line2 and vim.fn.visualmode() ~= ""
  local lines = is_visual and vim.fn.getregion(from, to, { type = vim.fn.visualmode() })
    or vim.fn.getline(call.line1, call.line2)
  return on_one_line(vim.trim(table.concat(lines, "\n")))
end

local function prompt(label, default, root, action)
  local is_open = true
  paste.is_prompting = function()
    return is_open
  end
  vim.ui.input({ prompt = label, default = default }, function(query)
    is_open = false
    if query and query:find("%S") then
      action(root, query)
    end
  end)
end

local function execute(root, command, done)
  server.request(root, {
    method = "workspace/executeCommand",
    params = { command = command },
    on_result = function()
      message.aside(done)
    end,
  })
end

---@type table<string, fun(root: string, query: string, call: table)>
local subcommands = { cancel = search.cancel, status = require("fc-lsp.status").show }

function subcommands.reindex(root)
  execute(root, "fc.reindex", "Indexing again.")
end

function subcommands.allow(root)
  server.request(root, {
    method = "fc/consent",
    params = vim.empty_dict(),
    on_result = function(outcome)
      message.aside(outcome.message)
    end,
  })
end

function subcommands.revoke(root)
  -- The server would cancel it too, but Neovim does not pass that on.
  search.stop("deep")
  execute(root, "fc.revokeRemote", "Deep search will ask again before it sends anything.")
end

function subcommands.search(root, query, call)
  if query ~= "" then
    return search.search(root, query)
  end
  local picker, selected = pickers.find(), selected_text(call)
  if picker then
    pickers.open(picker, root, selected)
  elseif with_lines(selected) ~= selected then
    search.search(root, selected)
  else
    prompt("Search: ", selected, root, search.search)
  end
end

function subcommands.paste(root, register)
  register = register ~= "" and register or vim.fn.has("clipboard") == 1 and "+" or '"'
  local query = on_one_line(vim.trim(vim.fn.getreg(register)))
  if query == "" then
    return message.warn(("The register %s is empty."):format(register))
  end
  search.search(root, query)
end

function subcommands.uses(root, name, call)
  name = name ~= "" and name or call.range > 0 and selected_text(call) or vim.fn.expand("<cword>")
  if name == "" then
    return message.warn("Put the cursor on a name, or give one.")
  end
  search.uses(root, name)
end

function subcommands.deep(root, query, call)
  if query ~= "" then
    return search.deep(root, query)
  end
  prompt("Deep search: ", call.range > 0 and selected_text(call) or history.queries()[1], root, search.deep)
end

function subcommands.related(root, _, call)
  if not buffers.uri(0) then
    return message.warn("Related code needs a file. Open one.")
  end
  search.related(root, call.line1, call.line2)
end

function subcommands.resume()
  if not history.resume then
    return message.warn("There is no search to resume.")
  end
  history.resume()
end

function subcommands.history(root)
  local suggestions = history.suggestions()
  if #suggestions == 0 then
    return message.warn("There are no earlier searches.")
  end
  vim.ui.select(suggestions, {
    prompt = "Search for:",
    format_item = function(query)
      return vim.list_contains(history.follow_up, query) and query .. "  (follow-up)" or query
    end,
  }, function(query)
    if query then
      search.search(root, query)
    end
  end)
end

local NAMES = vim.fn.sort(vim.tbl_keys(subcommands))

---@param call table What Neovim passes to a user command.
function M.run(call)
  local name, query = vim.trim(call.args):match("^(%S*)%s*(.*)$")
  local subcommand = subcommands[name == "" and "search" or name]
  if not subcommand then
    return message.warn(("Unknown subcommand `%s`. Use one of: %s."):format(name, table.concat(NAMES, ", ")))
  end
  subcommand(buffers.root(), on_one_line(query), call)
end

local function starting_with(prefix, candidates)
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, prefix)
  end, candidates)
end

---@param lead string The word that a completion replaces.
---@param line string The command line up to the cursor.
---@return string[]
function M.complete(lead, line)
  local name, query = line:match("Fc%s+(%S+)%s+(.*)$")
  if not name then
    return starting_with(lead, NAMES)
  elseif name ~= "search" and name ~= "deep" then
    return {}
  end
  local endings = vim.tbl_map(function(whole)
    return whole:sub(#query - #lead + 1)
  end, starting_with(query, history.suggestions()))
  return vim.list_extend(endings, starting_with(lead, FILTERS))
end

return M
