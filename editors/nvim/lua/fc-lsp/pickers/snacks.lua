local config = require("fc-lsp.config")
local rows = require("fc-lsp.rows")

local M = {}

---@param row fc.Row
local function item(row)
  return {
    row = row,
    text = rows.joined(rows.summary(row)),
    file = row.file or row.path,
    buf = rows.buffer(row),
    pos = { row.line, row.column - 1 },
    positions = vim.fn.range(row.column, row.end_column - 1),
    preview_title = row.path,
  }
end

local function view(live, picker)
  return {
    is_open = function()
      return not picker.closed
    end,
    show = function(rows_changed)
      picker.title = live:title()
      picker:update_titles()
      if rows_changed then
        picker:find()
      end
    end,
  }
end

--- Snacks passes on what is typed only every 200 ms.
local function follow_typing(live, picker)
  picker.input.win:on({ "TextChangedI", "TextChanged" }, function()
    if picker.opts.live then
      picker.input.filter.search = picker.input:get()
      live:ask(picker.input.filter.search)
    end
  end, { buf = true })
end

---@param live fc.Live
function M.open(live)
  local keys = { [config.get().deep_key] = { "fc_deep", mode = { "n", "i" } } }
  local rank = rows.rank_of(live.rows, live.chosen)
  require("snacks").picker.pick(vim.tbl_deep_extend("force", {
    layout = { preset = "vertical", layout = { width = 0.85 } },
    source = "fc_lsp",
    title = live:title(),
    search = live.query,
    live = true,
    supports_live = true,
    sort = { fields = { "idx" } },
    finder = function(_, context)
      live.view = view(live, context.picker)
      live:ask(context.filter.search)
      return vim.tbl_map(item, live.rows)
    end,
    format = function(entry, picker)
      return rows.chunks(entry.row, picker.list.win.win)
    end,
    on_show = function(picker)
      follow_typing(live, picker)
      picker.list:view(rank)
    end,
    on_close = function(picker)
      local current = picker:current()
      live:leave(current and current.row)
    end,
    actions = {
      fc_deep = function(picker)
        local typed = picker.input.filter.search
        picker:norm(function()
          picker:close()
          live:go_deep(typed)
        end)
      end,
    },
    win = { input = { keys = keys }, list = { keys = keys } },
  }, config.get().picker_options))
end

return M
