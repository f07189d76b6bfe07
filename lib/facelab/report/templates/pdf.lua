-- The joined document's figures, tables and equations, as calls to the functions in layout.typ.

local function raw(text) return pandoc.RawBlock("typst", text) end
local function inline(text) return pandoc.RawInline("typst", text) end
local function quote(text) return '"' .. text:gsub('[\\"]', "\\%0"):gsub("%c", " ") .. '"' end

-- The least width of a table in ems, near enough: the longest word of each column, and padding.
local function narrowest(grid)
  local longest, total = {}, 0
  local rows = grid.head.rows:clone()
  for _, body in ipairs(grid.bodies) do rows:extend(body.body) end
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row.cells) do
      for word in pandoc.utils.stringify(cell.contents):gmatch("[^ ]+") do
        longest[column] = math.max(longest[column] or 0, math.min(utf8.len(word), 60))
      end
    end
  end
  for _, letters in pairs(longest) do total = total + 0.56 * letters + 1 end
  return math.max(total, 1)
end

function Table(grid)
  grid.classes = { "typst:no-figure" }
  return { raw(("#fitted(%.1f)["):format(narrowest(grid))), grid, raw("]") }
end

-- Typst would make dashes and ellipses of these; the Markdown reader has already made those meant.
function Str(word)
  if word.text:match("%-[-?]") or word.text:match("%.%.%.") then return inline("#" .. quote(word.text) .. ";") end
end

-- Typst sizes brackets by itself, and would print the name of one that is sized by hand.
function Math(maths)
  maths.text = maths.text:gsub("\\[Bb]igg?[lrm]?%f[%A]", "")
  maths.text = maths.text:gsub("\\left%s*\\lVert", "\\lVert"):gsub("\\right%s*\\rVert", "\\rVert")
  return maths
end

function Image(image)
  local alt = quote(pandoc.utils.stringify(image.caption))
  return inline(("#picture(%s, %sin, %s);"):format(quote(image.src), image.attributes.inches, alt))
end

function Para(paragraph)
  local only = #paragraph.content == 1 and paragraph.content[1]
  if only and only.t == "RawInline" then return { raw("#align(center)["), paragraph, raw("]") } end
  -- Words that end in a colon stay on the page of what they introduce.
  if pandoc.utils.stringify(paragraph):match("^[^\n]*:$") and #paragraph.content < 100 then
    return { raw("#block(sticky: true)["), paragraph, raw("]") }
  end
end

function Span(span)
  if span.classes[1] ~= "equation" then return span.content end
  local opening = inline('#equation("' .. span.attributes.number .. '")[')
  return pandoc.Inlines { opening } .. span.content .. { inline("];") }
end

function Div(div)
  if div.classes[1] == "solution" then
    return pandoc.Blocks { raw("#solution[") } .. div.content .. { raw("]") }
  end
  local caption, kind = div.content:remove(1), div.classes[1] == "table" and "Table" or "Figure"
  if div.attributes.at then caption.content:extend(pandoc.Inlines(" Shown at " .. div.attributes.at .. ".")) end
  caption.content:insert(1, inline(('#exhibit("%s", "%s")[#[]'):format(kind, div.attributes.number)))
  caption.content:insert(inline("]["))
  return pandoc.Blocks { caption } .. div.content .. { raw("]") }
end
