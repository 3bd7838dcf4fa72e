--- The server's question before a first deep search.
local M = {}

local function show_in_window(text)
  local width = math.min(vim.o.columns - 4, 100)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = "wipe"
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, { text })
  local window = vim.api.nvim_open_win(buffer, false, {
    relative = "editor",
    row = 0,
    col = math.floor((vim.o.columns - width) / 2) - 1,
    width = width,
    height = 1,
    style = "minimal",
    border = "rounded",
    focusable = false,
    zindex = 250,
  })
  vim.wo[window].wrap, vim.wo[window].linebreak = true, true
  vim.api.nvim_win_set_height(window, vim.api.nvim_win_text_height(window, {}).all)
  return window
end

--- Plugins that replace `vim.ui.select` cut its prompt to a title, which would hide what the user agrees to.
---@type lsp.Handler
function M.ask(err, params, context)
  local is_replaced = not debug.getinfo(vim.ui.select, "S").source:find("vim[/\\]ui")
  local window = is_replaced and show_in_window(params.message)
  vim.cmd.redraw()
  local choice = vim.lsp.handlers[context.method](err, params, context)
  if window and vim.api.nvim_win_is_valid(window) then
    vim.api.nvim_win_close(window, true)
  end
  return choice
end

return M
