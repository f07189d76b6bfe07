-- A pandoc writer: the joined document as Word, in the named styles of word.xml.

local docx = require("docx")
local TWO = about.layout == "two-column"
local PAGE, COLUMN = 6.69, TWO and 3.22 or 6.69 -- inches
local function raw(xml) return pandoc.RawInline("openxml", xml) end
local function styled(style, blocks) return pandoc.Div(blocks, { ["custom-style"] = style }) end

local function section_end(columns)
  return pandoc.RawBlock(
    "openxml",
    '<w:p><w:pPr><w:spacing w:after="0" w:line="20" w:lineRule="exact"/>' .. docx.section(columns) .. "</w:pPr></w:p>"
  )
end

local function picture(image, room)
  if not image.attributes.inches then return end
  if not image.src:match("%.png$") then image.src = "word/" .. pandoc.path.filename(image.src) .. ".png" end
  local size = pandoc.image.size(pandoc.system.read_file(image.src))
  image.attributes =
    { width = math.min(0.85 * image.attributes.inches, room or COLUMN, 8 * size.width / size.height) .. "in" }
  return image
end

-- The number is a field, so Word counts again when a figure is added. Each chapter has its own count.
local function exhibit(div)
  local kind, number, at = div.attributes.kind, div.attributes.number, div.attributes.at
  local words, body = div.content[1].content, div.content[2]
  if at then words:insert(pandoc.Str(" " .. phrase("Shown at {}.", at))) end
  if number then
    local before, count, after = caption_label(div):match("^(.-)(%d+)(%.?)$")
    local counter = raw(docx.field("SEQ " .. phrase(kind) .. (number:match("^(%d+)%.") or ""), count))
    words = {
      pandoc.Span({ pandoc.Str(before), counter, pandoc.Str(after) }, { id = div.identifier }),
      pandoc.Space(),
      table.unpack(words),
    }
  end
  local caption = styled(kind == "Table" and "Table Caption" or "Caption", pandoc.Para(words))
  local spans = TWO and is_wide(body)
  local blocks = kind == "Table" and { caption, body }
    or { styled("Figure", pandoc.Para { picture(body.content[1], spans and PAGE) }), caption }
  return spans and { section_end(2), blocks[1], blocks[2], section_end(1) } or blocks
end

-- A display equation gets a paragraph of its own, in a table with no lines that holds its number too.
local function paragraphs(paragraph)
  local blocks, words = pandoc.Blocks {}, pandoc.Inlines {}
  local function flush()
    if words:find_if(function(word) return word.t ~= "SoftBreak" and word.t ~= "Space" end) then
      blocks:insert(pandoc.Para(words))
    end
    words = pandoc.Inlines {}
  end
  for _, element in ipairs(paragraph.content) do
    if element.t == "Span" and element.classes[1] == "equation" then
      flush()
      local number = element.attributes.number and "(" .. element.attributes.number .. ")" or ""
      local cells = {
        { styled("Equation", pandoc.Para(element.content)) },
        { styled("Equation Number", pandoc.Para { pandoc.Span(number, { id = element.identifier }) }) },
      }
      local grid = pandoc.utils.from_simple_table(
        pandoc.SimpleTable({}, { "AlignDefault", "AlignDefault" }, { 1 - 0.6 / COLUMN, 0.6 / COLUMN }, {}, { cells })
      )
      grid.attributes["custom-style"] = "EquationTable"
      blocks:insert(grid)
    elseif #words > 0 or element.t ~= "SoftBreak" then
      words:insert(element)
    end
  end
  if #blocks == 0 then return #words == 1 and words[1].t == "Image" and styled("Figure", pandoc.Para(words)) or nil end
  flush()
  return blocks
end

-- Word reads pandoc's formulas, but LibreOffice needs an operand beside each sign, and no & to align.
local function formula(maths)
  local nothing = "\\text{\u{200B}}"
  local tex = maths.text
    :gsub("\\text{\u{E000}.-}", "")
    :gsub("\\bar%f[%A]", "\\overline")
    :gsub("\\ast%f[%A]", "*")
    :gsub("\\lim%s*_", "\\lim\\limits_")
    :gsub("([_^]){?([*+-])}", function(script, sign) return script .. "{" .. nothing .. sign .. nothing .. "}" end)
    :gsub("([_^])([*+-])", "%1{" .. nothing .. "%2" .. nothing .. "}")
  if TWO and maths.mathtype == "DisplayMath" and not tex:find("\\begin") and not tex:find("\\left") then -- a line for each clause
    local inner = tex:gsub("%b{}", function(group) return (group:gsub("\\q?quad", "\\;")) end)
    local lines, breaks = inner:gsub(",%s*\\q?quad", ",\\\\ ")
    if breaks > 0 then tex = "\\begin{gathered}" .. lines .. "\\end{gathered}" end
  end
  tex = tex:gsub("\\tfrac", "\\frac"):gsub("\\q?quad", "\\text{\u{2003}}") -- pandoc would write 1/2, and LibreOffice drops spaces
  for _, name in ipairs { "aligned", "align%*?", "split" } do
    tex = tex:gsub(
      "\\begin{" .. name .. "}(.-)\\end{" .. name .. "}",
      function(rows)
        return "\\begin{array}{rlllll}"
          .. nothing
          .. rows:gsub("%f[&\\]&", nothing .. "&" .. nothing):gsub("\\\\ ", "%0" .. nothing)
          .. "\\end{array}"
      end
    )
  end
  return pandoc.Math(maths.mathtype, tex)
end

-- Columns as wide as their text, in smaller type if the page is too narrow for that.
local function sized(grid)
  local need, want, least, most = table_widths(grid)
  local room = (TWO and is_wide(grid) and PAGE or COLUMN) * 72 / 9 -- in ems of 9 pt
  local share = math.max(0, math.min(1, (room - need) / (want - need + 0.01)))
  for i, column in ipairs(grid.colspecs) do
    grid.colspecs[i] = { column[1], (least[i] + share * (most[i] - least[i])) / math.max(room, need) }
  end
  if need > room then grid.attributes["custom-style"] = "WideTable" end
  return grid
end

local function title_block(meta)
  local blocks = pandoc.Blocks {}
  local function line(style, words)
    if words and #words > 0 then blocks:insert(styled(style, pandoc.Para(words))) end
  end
  line("Course", about.course)
  line("Title", meta.title)
  line("Subtitle", meta.subtitle)
  line("Author", about.author)
  for _, words in ipairs(about.details) do
    line("Details", words)
  end
  line("Date", about.date)
  if meta.abstract then
    line("Abstract Title", phrase("Abstract"))
    blocks:insert(styled("Abstract", meta.abstract))
  end
  return TWO and blocks .. { section_end(1) } or blocks
end

local STYLES = { centred = "Centred", references = "Bibliography", colophon = "Colophon", solution = "Solution" }

function ByteStringWriter(document)
  local own_numbers = false -- then Word's count of the headings would differ from ours
  document.blocks:walk { Header = function(header) own_numbers = own_numbers or header.attributes.own end }
  local blocks = title_block(document.meta)
  for _, block in ipairs(document.blocks) do -- a wide table spans both columns without a caption, too
    local spans = TWO and block.t == "Table" and is_wide(block)
    blocks:extend(spans and { section_end(2), block, section_end(1) } or { block })
  end
  blocks = blocks
    :walk {
      Table = sized,
      Div = function(div)
        return div.attributes.kind and exhibit(div)
          or STYLES[div.classes[1]] and styled(STYLES[div.classes[1]], div.content)
          or nil
      end,
    }
    :walk {
      Para = paragraphs,
      Plain = paragraphs,
      Image = picture,
      Math = formula,
      Header = function(header)
        local number = header.attributes.number
        if own_numbers and number then header.content:insert(1, pandoc.Str(number .. " ")) end
        if own_numbers or not number then header.content:insert(1, raw("<unnumbered/>")) end
        return header
      end,
      Span = function(span)
        local run = '<w:r><w:rPr><w:color w:val="%s"/></w:rPr><w:t xml:space="preserve">%s</w:t></w:r>'
        return span.attributes.colour
            and span.content:walk {
              Str = function(word) return raw(run:format(span.attributes.colour, escape(word.text))) end,
            }
          or nil
      end,
    }
  return docx.mend(pandoc.write(pandoc.Pandoc(blocks, { lang = "en" }), "docx"), TWO and 2 or 1)
end
