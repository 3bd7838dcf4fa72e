--- fzf is another process: it asks for lines, and hands back the chosen one. A line starts with its row's rank.
local config = require("fc-lsp.config")
local rows = require("fc-lsp.rows")
local utils = require("fzf-lua.utils")

local M = {}

-- Rows that arrive unasked are announced by typing this key into fzf's terminal.
local RELOAD = { name = "f12", bytes = "\27[24~" }

---@param row fc.Row
local function line_of(row, window)
  local line = ""
  for _, chunk in ipairs(rows.chunks(row, window)) do
    line = line .. (chunk[2] and utils.ansi_from_hl(chunk[2], chunk[1]) or chunk[1])
  end
  return line
end

local function previewer(row_of)
  local Previewer = require("fzf-lua.previewer.builtin").buffer_or_file:extend()
  -- The inherited method passes the path to `expand()`, which runs what a file name holds in backticks.
  function Previewer.parse_entry(_, line)
    local row = row_of(line)
    if not row then
      return {}
    end
    return { title = row.path, path = row.file or row.path, bufnr = rows.buffer(row), line = row.line, col = row.column }
  end
  return {
    _ctor = function()
      return Previewer
    end,
  }
end

local function actions(live, row_of)
  local function closing(action)
    return function(lines, options)
      local row = row_of(lines[1])
      live:leave(row)
      action(row, options.last_query)
    end
  end
  local function jump(split)
    return closing(function(row)
      if row then
        rows.jump(row, split)
      end
    end)
  end
  return {
    enter = jump(),
    esc = closing(function() end),
    ["ctrl-s"] = jump("split"),
    ["ctrl-v"] = jump("vsplit"),
    ["ctrl-t"] = jump("tab split"),
    ["ctrl-q"] = closing(function()
      live:export()
    end),
    [utils.neovim_bind_to_fzf(config.get().deep_key)] = closing(function(_, typed)
      live:go_deep(typed)
    end),
    [RELOAD.name] = { fn = function() end, reload = true },
  }
end

---@param live fc.Live
function M.open(live)
  local shown, write, terminal = {}, nil, nil

  local function row_of(line)
    return shown[tonumber(utils.strip_ansi_coloring(line or ""):match("%d+"))]
  end

  local function answer()
    shown = live.rows
    for _, row in ipairs(shown) do
      write(line_of(row, vim.fn.bufwinid(terminal)))
    end
    write(nil)
    write = nil
  end

  live.view = {
    is_open = function()
      return terminal ~= nil and #vim.fn.win_findbuf(terminal) > 0
    end,
    show = function(rows_changed)
      utils.fzf_winobj():update_main_title(" " .. live:title() .. " ")
      if write and live.answered == live.query then
        answer()
      elseif rows_changed and not write then
        vim.api.nvim_chan_send(vim.bo[terminal].channel, RELOAD.bytes)
      end
    end,
  }

  local function contents(typed)
    return function(write_line)
      if write then
        write(nil)
      end
      write = write_line
      live:ask(typed[1] or "")
      if live.answered == live.query then
        answer()
      end
    end
  end

  require("fzf-lua").fzf_live(
    contents,
    vim.tbl_deep_extend("force", {
      query = live.query,
      prompt = "> ",
      exec_empty_query = true,
      -- A hidden fzf would keep Escape from our action.
      no_hide = true,
      previewer = previewer(row_of),
      actions = actions(live, row_of),
      fzf_colors = true,
      fzf_opts = { ["--multi"] = false },
      keymap = { fzf = { result = ("pos(%d)+unbind(result)"):format(rows.rank_of(live.rows, live.chosen)) } },
      winopts = {
        title = " " .. live:title() .. " ",
        preview = { layout = "vertical" },
        on_create = function(event)
          terminal = event.bufnr
        end,
        on_close = function()
          live:leave(nil)
        end,
      },
    }, config.get().picker_options)
  )
end

return M
