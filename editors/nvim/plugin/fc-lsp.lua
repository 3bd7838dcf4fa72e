if vim.g.loaded_fc_lsp then
  return
end
vim.g.loaded_fc_lsp = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("fc-lsp needs Neovim 0.11 or later.", vim.log.levels.ERROR)
  return
end

vim.api.nvim_create_user_command("Fc", function(call)
  require("fc-lsp.command").run(call)
end, {
  desc = "Search code with fc-lsp",
  nargs = "*",
  range = true,
  complete = function(lead, line, cursor)
    return require("fc-lsp.command").complete(lead, line:sub(1, cursor))
  end,
})

vim.api.nvim_create_autocmd("CmdlineChanged", {
  desc = "Keep the lines of text that is pasted after :Fc",
  pattern = ":",
  callback = function()
    return vim.fn.getcmdline():find("^%s*Fc") ~= nil and require("fc-lsp.paste") ~= nil
  end,
})

for _, name in ipairs({
  "search",
  "deep",
  "related",
  "uses",
  "paste",
  "resume",
  "history",
  "status",
  "cancel",
  "reindex",
}) do
  vim.keymap.set("n", ("<Plug>(fc-%s)"):format(name), ("<Cmd>Fc %s<CR>"):format(name), { desc = "Fc " .. name })
end
for _, name in ipairs({ "search", "deep", "related", "uses" }) do
  local options = { desc = ("Fc %s, from the selection"):format(name), silent = true }
  vim.keymap.set("x", ("<Plug>(fc-%s)"):format(name), (":Fc %s<CR>"):format(name), options)
end
