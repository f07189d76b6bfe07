-- The joined document's headings, figures, tables and formulas, as calls to the functions in layout.typ.

local mathml = require("mathml")
local function raw(text) return pandoc.RawBlock("typst", text) end
local function inline(text) return pandoc.RawInline("typst", text) end
local function quote(text) return text and '"' .. text:gsub('[\\"]', "\\%0"):gsub("%c", " ") .. '"' or "none" end
local function within(opening, inlines)
  return pandoc.Inlines { inline(opening .. "[#[]") } .. inlines .. { inline("];") }
end
local function around(opening, blocks)
  return pandoc.Blocks { raw(opening .. "[") } .. pandoc.Blocks(blocks) .. { raw("]") }
end

local function exhibit(div)
  local caption, body, at = div.content[1].content, div.content[2], div.attributes.at
  if at then caption:insert(pandoc.Str(" " .. phrase("Shown at {}.", at))) end
  if div.attributes.number then
    caption = { pandoc.Strong(caption_label(div)), pandoc.Space(), table.unpack(caption) }
  end
  local opening = ("#exhibit(%s, %s, %s)[#[]"):format(quote(div.identifier), body.t == "Table", is_wide(body))
  return { pandoc.Plain { inline(opening), table.unpack(caption) }, raw("]["), body, raw("]") }
end

local BLOCKS = {
  Div = function(div) return div.attributes.kind and exhibit(div) or around("#" .. div.classes[1], div.content) end,
  Header = function(header)
    if header.attributes.number then
      header.content:insert(1, inline(("#numeral(%s);"):format(quote(header.attributes.number))))
    end
    return header
  end,
  Para = function(paragraph)
    local shown = paragraph.content:filter(
      function(element) return element.t ~= "Space" and element.t ~= "SoftBreak" end
    )
    if not shown:find_if(function(element) return element.t ~= "Image" end) then
      return around("#align(center)", { paragraph })
    end
    -- Words that end in a colon stay on the page of what they introduce.
    if pandoc.utils.stringify(paragraph):match("^[^\n]*:$") and #paragraph.content < 100 then
      return around("#block(sticky: true)", { paragraph })
    end
  end,
}

local function chapters(document)
  local blocks = pandoc.Blocks {}
  for _, block in ipairs(document.blocks) do
    if block.t == "Header" and block.level == 1 and about.layout == "book" then
      blocks:insert(raw("#pagebreak(weak: true)"))
    end
    blocks:insert(block)
  end
  return pandoc.Pandoc(blocks, document.meta)
end

return {
  { Pandoc = chapters },
  BLOCKS,
  {
    Table = function(grid)
      grid.classes = { "typst:no-figure" }
      return around(("#fitted(%.1f)"):format((table_widths(grid))), { grid })
    end,
  },
  {
    -- Typst would make dashes and ellipses of these; the Markdown reader has already made those meant.
    Str = function(word)
      if word.text:match("%-[-?%d]") or word.text:match("%.%.%.") then
        return inline("#" .. quote(word.text):gsub("%-%-", '-";#box();#"-') .. ";")
      end
    end,
    Math = function(maths)
      return inline((maths.mathtype == "DisplayMath" and "$ %s $" or "$%s$"):format(mathml.typst(mathml.read(maths))))
    end,
    Image = function(image)
      local alt = quote(pandoc.utils.stringify(image.caption))
      return inline(("#picture(%s, %sin, %s);"):format(quote(image.src), image.attributes.inches, alt))
    end,
    Span = function(span)
      if span.classes[1] == "equation" then
        return within(("#equation(%s, %s)"):format(quote(span.identifier), quote(span.attributes.number)), span.content)
      end
      if span.attributes.colour then
        return within(('#text(rgb("%s"))'):format(span.attributes.colour), span.content)
      end
      return span.classes[1] == "mark" and within("#highlight", span.content) or span.content
    end,
  },
}
