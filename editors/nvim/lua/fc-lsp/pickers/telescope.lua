local action_set = require("telescope.actions.set")
local actions = require("telescope.actions")
local config = require("fc-lsp.config")
local rows = require("fc-lsp.rows")
local state = require("telescope.actions.state")

local M = {}

local SPLITS = { horizontal = "split", vertical = "vsplit", tab = "tab split" }
local namespace = vim.api.nvim_create_namespace("fc-lsp.telescope")

local function display(entry, picker)
  return rows.joined(rows.chunks(entry.value, picker.results_win))
end

---@param live fc.Live
local function finder(live)
  return setmetatable({ close = function() end }, {
    __call = function(_, typed, add, finish)
      live:ask(typed)
      for _, row in ipairs(live.rows) do
        add({
          value = row,
          index = row.rank,
          ordinal = row.title .. " " .. row.path,
          display = display,
          text = rows.joined(rows.summary(row)),
          filename = row.file or row.path,
          bufnr = row.buffer,
          lnum = row.line,
          col = row.column,
        })
      end
      finish()
    end,
  })
end

local function load_preview(buffer, row)
  local source, file = rows.buffer(row), row.file or row.path
  local lines = source and vim.api.nvim_buf_get_lines(source, 0, -1, false)
    or vim.fn.filereadable(file) == 1 and vim.fn.readfile(file)
  vim.fn.setbufline(buffer, 1, lines or {})
  require("telescope.previewers.utils").highlighter(buffer, vim.filetype.match({ filename = file }))
end

--- Telescope's own reads the disk, where the lines of an unsaved buffer's hit are other lines.
local function previewer()
  return require("telescope.previewers").new_buffer_previewer({
    title = "Preview",
    get_buffer_by_name = function(_, entry)
      return entry.filename
    end,
    define_preview = function(self, entry)
      local row, buffer, window = entry.value, self.state.bufnr, self.state.winid
      if self.state.bufname ~= entry.filename then
        load_preview(buffer, row)
      end
      vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
      vim.hl.range(buffer, namespace, "TelescopePreviewLine", { row.line - 1, 0 }, { row.line - 1, -1 })
      -- The buffer enters the window only on the next turn.
      vim.schedule(function()
        vim.fn.win_execute(window, ("normal! %dGzz"):format(row.line))
      end)
    end,
  })
end

--- Leaving Insert mode moves the cursor, so that must be over before `action`.
local function close_then(prompt, action)
  actions.close(prompt)
  vim.cmd.stopinsert()
  vim.schedule(action)
end

local function attach(live, prompt, map)
  action_set.select:replace(function(_, how)
    local entry = state.get_selected_entry()
    if entry then
      close_then(prompt, function()
        rows.jump(entry.value, SPLITS[how])
      end)
    end
  end)
  map({ "i", "n" }, config.get().deep_key, function()
    local typed = state.get_current_picker(prompt):_get_prompt()
    close_then(prompt, function()
      live:go_deep(typed)
    end)
  end, { desc = "Deep search" })
  vim.api.nvim_create_autocmd("BufLeave", {
    buffer = prompt,
    once = true,
    callback = function()
      local entry = state.get_selected_entry()
      live:leave(entry and entry.value)
    end,
  })
  return true
end

---@param live fc.Live
function M.open(live)
  local picker = require("telescope.pickers").new(config.get().picker_options, {
    layout_strategy = "vertical",
    layout_config = { vertical = { preview_cutoff = 20, preview_height = 0.4 } },
    prompt_title = live:title(),
    default_text = live.query,
    default_selection_index = rows.rank_of(live.rows, live.chosen),
    finder = finder(live),
    sorter = require("telescope.sorters").empty(),
    tiebreak = function()
      return false
    end,
    previewer = previewer(),
    attach_mappings = function(prompt, map)
      return attach(live, prompt, map)
    end,
  })
  live.view = {
    is_open = function()
      return vim.api.nvim_buf_is_valid(picker.prompt_bufnr)
    end,
    show = function(rows_changed)
      if picker.layout.prompt.border then
        picker.layout.prompt.border:change_title(live:title())
      end
      if rows_changed then
        picker.default_selection_index = nil
        picker:refresh()
      end
    end,
  }
  picker:find()
end

return M
