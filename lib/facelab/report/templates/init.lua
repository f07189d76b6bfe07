-- pandoc runs this before each of the other scripts.

os.setlocale("C") -- or on Windows, %s, %c and lower() would take bytes out of Chinese letters
package.path = "./?.lua"
about = pandoc.json.decode(pandoc.system.read_file("about.json"), false)

-- A fixed phrase in the report's language, with `filling` in place of {}.
function phrase(english, filling) return ((about.phrases[english] or english):gsub("{}", { ["{}"] = filling })) end

function escape(text)
  return (text:gsub('[&<>"]', function(mark) return "&#" .. mark:byte() .. ";" end))
end

-- What a caption starts with. Chinese has no stop after the number.
function caption_label(div)
  return phrase(div.attributes.kind) .. " " .. div.attributes.number .. (about.language == "zh" and "" or ".")
end

local function length(text) return utf8.len(text) + 0.3 * select(2, text:gsub("%u", "")) end -- capitals are wide

-- A table's least width and its unwrapped width in ems, near enough, then both for each column.
function table_widths(grid)
  local rows, least, most, need, want = grid.head.rows:clone(), {}, {}, 0, 0
  for _, body in ipairs(grid.bodies) do
    rows:extend(body.body)
  end
  local used, covered = {}, {} -- for each row, the cells taken so far, and the last column that they reach
  for column in ipairs(grid.colspecs) do
    local word_length, text_length = 1, 1
    for i, row in ipairs(rows) do
      local cell = (covered[i] or 0) < column and row.cells[(used[i] or 0) + 1]
      for below = i, cell and i + cell.row_span - 1 or 0 do
        covered[below] = column + cell.col_span - 1
      end
      used[i] = (used[i] or 0) + (cell and 1 or 0)
      local text = pandoc.utils.stringify(cell and cell.contents:walk {
        Image = function(image) return pandoc.Str(("x"):rep(math.ceil(13 * (image.attributes.inches or 1)))) end,
      } or "")
      text = text:gsub("\\%a+", "x"):gsub("[%%MW]", "%0x"):gsub("\\?x{\u{E000}.-}", ""):gsub("[\227-\233\239]..", "x ") -- Chinese is wide, and breaks anywhere
      for word in text:gmatch("[^ ]+") do
        word_length = math.max(word_length, math.min(length(word), 40))
      end
      text_length = math.max(text_length, length(text))
    end
    least[column], most[column] = 0.56 * word_length + 1.1, 0.56 * text_length + 1.1
    need, want = need + least[column], want + most[column]
  end
  return math.max(need, 1), want, least, most
end

-- Whether a figure's or table's body needs both of two columns.
function is_wide(body)
  if body.t == "Table" then return table_widths(body) > 33 end
  return tonumber(body.content[1].attributes.inches) > 6.5
end

local COLOURS = {
  black = "000000", blue = "0000ff", brown = "a52a2a", cyan = "00ffff", darkblue = "00008b",
  darkgreen = "006400", darkred = "8b0000", gray = "808080", green = "008000", grey = "808080",
  magenta = "ff00ff", navy = "000080", orange = "ffa500", pink = "ffc0cb", purple = "800080",
  red = "ff0000", teal = "008080", white = "ffffff", yellow = "ffff00",
}

-- Six hexadecimal digits, or nil.
function colour(name)
  local short = name:match("^#(%x%x%x)$")
  return COLOURS[name:lower()] or name:match("^#(%x%x%x%x%x%x)$") or short and (short:gsub(".", "%0%0"))
end
