--- Making any bytes fit to show, and fit to send.
local M = {}

local LINE_END = "⏎"
local UNPRINTABLE = { "[%z\1-\31\127]", "\194[\128-\159]", "\226\128[\168-\174]", "\226\129[\166-\169]" }
local UTF8_SEQUENCES = {
  "^[\194-\223].",
  "^\224[\160-\191].",
  "^[\225-\236\238\239]..",
  "^\237[\128-\159].",
  "^\240[\144-\191]..",
  "^[\241-\243]...",
  "^\244[\128-\143]..",
}

--- One line without control characters or marks that reverse the text.
---@param text string
function M.printable(text)
  text = text:gsub("\t", " ")
  for _, pattern in ipairs(UNPRINTABLE) do
    text = text:gsub(pattern, "�")
  end
  return text
end

--- A prompt holds one line, so a mark stands for each line end.
---@param text string
function M.on_one_line(text)
  return M.printable((text:gsub("\r\n?", "\n"):gsub("\n", LINE_END)))
end

---@param typed string
function M.with_lines(typed)
  return (typed:gsub(LINE_END, "\n"))
end

local function mend(bytes)
  for _, pattern in ipairs(UTF8_SEQUENCES) do
    local valid = bytes:match(pattern)
    if valid then
      return valid .. ("?"):rep(#bytes - #valid)
    end
  end
  return ("?"):rep(#bytes)
end

--- JSON must be UTF-8, and a buffer need not be. Each stray byte becomes one `?`, so that columns stay true.
---@param text string
function M.well_formed(text)
  return (text:gsub("[\128-\255][\128-\191]*", mend))
end

return M
