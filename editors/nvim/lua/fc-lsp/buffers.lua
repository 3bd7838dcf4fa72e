--- Which folder a buffer belongs to, and what the server must know about unsaved text.
local well_formed = require("fc-lsp.text").well_formed

local M = {}

-- The most that the server's `max_file_bytes` can be set to.
local MAX_BYTES = 16e6

---@param buffer integer
function M.is_file(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  return vim.bo[buffer].buftype == "" and name ~= "" and not name:find("^%a[%w+.-]+://")
end

--- What the server knows a buffer by. Nil for one that holds no document, such as a terminal.
---@param buffer integer
---@return string?
function M.uri(buffer)
  if M.is_file(buffer) then
    return vim.uri_from_bufnr(buffer)
  elseif vim.bo[buffer].buflisted and vim.bo[buffer].buftype == "" and vim.api.nvim_buf_get_name(buffer) == "" then
    return "untitled:" .. (buffer == 0 and vim.api.nvim_get_current_buf() or buffer)
  end
end

---@param uri string
---@return integer?
function M.unnamed(uri)
  return tonumber(uri:match("^untitled:(%d+)$"))
end

local function is_home(folder)
  return vim.uv.fs_realpath(folder) == vim.uv.fs_realpath(vim.uv.os_homedir())
end

--- One in the home folder holds dotfiles, and is not the project.
local function repository(source)
  local top = vim.fs.root(source, ".git")
  return top and not is_home(top) and top or nil
end

--- The repository of the file in this window or the previous one, else that of the current folder, else that folder.
---@return string
function M.root()
  local buffer = vim.iter({ 0, vim.fn.winbufnr(vim.fn.winnr("#")) }):find(function(each)
    return each >= 0 and M.is_file(each)
  end)
  local folder = vim.fn.getcwd()
  if buffer and is_home(folder) then
    folder = vim.fs.dirname(vim.api.nvim_buf_get_name(buffer))
  end
  return buffer and repository(buffer) or repository(folder) or folder
end

local function is_unsaved(buffer)
  return vim.api.nvim_buf_is_loaded(buffer)
    and vim.bo[buffer].modified
    and M.uri(buffer) ~= nil
    and vim.api.nvim_buf_get_offset(buffer, vim.api.nvim_buf_line_count(buffer)) <= MAX_BYTES
end

--- The client is attached to no buffer, so that it stays out of other servers' answers. Neovim then sends it no text.
---@param client vim.lsp.Client
---@param sent table<string, string> By URI, the state of the buffer that the server has.
---@return table<string, string> sent
function M.sync(client, sent)
  local unsaved = {}
  for _, buffer in ipairs(vim.tbl_filter(is_unsaved, vim.api.nvim_list_bufs())) do
    local uri, version = M.uri(buffer), vim.b[buffer].changedtick
    unsaved[uri] = buffer .. ":" .. version
    if sent[uri] ~= unsaved[uri] then
      local text = well_formed(table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")) .. "\n"
      if sent[uri] then
        local document = { uri = uri, version = version }
        client:notify("textDocument/didChange", { textDocument = document, contentChanges = { { text = text } } })
      else
        local document = { uri = uri, version = version, languageId = vim.bo[buffer].filetype, text = text }
        client:notify("textDocument/didOpen", { textDocument = document })
      end
    end
  end
  for uri in pairs(sent) do
    if not unsaved[uri] then
      client:notify("textDocument/didClose", { textDocument = { uri = uri } })
    end
  end
  return unsaved
end

--- The buffer that holds this file's text, if one does. `bufnr()` would read the name as a pattern.
---@param file string
---@return integer?
function M.loaded(file)
  return vim.iter(vim.api.nvim_list_bufs()):find(function(buffer)
    return vim.api.nvim_buf_is_loaded(buffer) and vim.api.nvim_buf_get_name(buffer) == file
  end)
end

return M
