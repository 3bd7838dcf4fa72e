--- The user's options, read from `vim.g.fc_lsp` at each use.
local M = {}

---@class fc.Config
---@field cmd string[]
---@field picker "auto"|"snacks"|"telescope"|"fzf-lua"|"none"
---@field picker_options table
---@field deep_key string
---@field limit integer
---@field settings table

local DEFAULTS =
  { cmd = { "fc-lsp" }, picker = "auto", picker_options = {}, deep_key = "<C-o>", limit = 20, settings = {} }
local PICKERS = { "auto", "snacks", "telescope", "fzf-lua", "none" }

local function fault(name, value)
  if DEFAULTS[name] == nil then
    return "is not an option"
  elseif type(value) ~= type(DEFAULTS[name]) then
    return "must be a " .. type(DEFAULTS[name])
  elseif name == "cmd" and type(value[1]) ~= "string" then
    return "must be a list of strings"
  elseif name == "picker" and not vim.list_contains(PICKERS, value) then
    return "must be one of " .. table.concat(PICKERS, ", ")
  end
end

--- A bad option keeps its default.
---@return fc.Config config
---@return string[] problems
function M.get()
  local given, config, problems = vim.g.fc_lsp or {}, vim.deepcopy(DEFAULTS), {}
  if type(given) ~= "table" then
    return config, { "vim.g.fc_lsp must be a table." }
  end
  for name, value in pairs(given) do
    local why = fault(name, value)
    if why then
      table.insert(problems, ("vim.g.fc_lsp.%s %s."):format(name, why))
    else
      config[name] = value
    end
  end
  return config, problems
end

--- Why the server cannot be started, if so.
---@return string?
function M.missing_program()
  local program = M.get().cmd[1]
  if vim.fn.executable(program) == 0 then
    return ("`%s` was not found. Install it (:help fc-lsp-install), or set vim.g.fc_lsp.cmd."):format(program)
  end
end

--- How many hits to ask for. Uses are not ranked, so the first few would not do.
---@param query? string
---@return integer?
function M.limit(query)
  return not (query or ""):find("uses:") and M.get().limit or nil
end

return M
