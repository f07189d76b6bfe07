-- The joined document's headings, figures, tables and formulas, as HTML.

local mathml = require("mathml")
local function raw(text) return pandoc.RawBlock("html", text) end

local function caption(div)
  local words, at = div.content[1].content, div.attributes.at
  if div.attributes.number then
    words = pandoc.Inlines { pandoc.Strong(caption_label(div)), pandoc.Space() } .. words
  end
  if at then words:insert(pandoc.Span(" " .. phrase("Shown at {}.", at), { class = "at" })) end
  return pandoc.Blocks { raw("<figcaption>"), pandoc.Plain(words), raw("</figcaption>") }
end

local function slider(given)
  local range = '<label><span>%s</span><input type="range" min="0" max="%d" value="%d" '
    .. 'aria-label="%s" autocomplete="off"><output></output></label>'
  return range:format(escape(given.label), #given.values - 1, given.start, escape(given.label))
end

local function image(element)
  local alt = escape(pandoc.utils.stringify(element.caption))
  return ('<img src="%s" alt="%s" style="width: %.0fpx">'):format(element.src, alt, element.attributes.inches * 110)
end

local function exhibit(div)
  local id, sliders = div.identifier ~= "" and ' id="' .. div.identifier .. '"' or "", div.attributes.sliders
  local opening = pandoc.Blocks { raw(('<figure%s data-part="%s">'):format(id, div.attributes.part or "")) }
  if div.classes[1] == "absent" then
    return opening .. { raw('<div class="picture">'), div.content[1], raw("</div></figure>") }
  elseif div.attributes.kind == "Table" then
    return opening .. caption(div) .. { div.content[2], raw("</figure>") }
  elseif div.attributes.kind == "Figure" then
    opening:insert(raw('<div class="picture">' .. image(div.content[2].content[1]) .. "</div>"))
    if sliders then -- page.js shows them
      local ranges = pandoc.List(pandoc.json.decode(sliders, false)):map(slider)
      opening:insert(raw('<div class="sliders">' .. table.concat(ranges) .. "</div>"))
    end
    return opening .. caption(div) .. { raw("</figure>") }
  end
end

return {
  { Div = exhibit },
  {
    Image = function(element) return pandoc.RawInline("html", image(element)) end,
    Table = function(grid) return pandoc.Div(grid, { class = "scroll", tabindex = "0" }) end,
    Header = function(header)
      local number = header.attributes.number
      if number then
        header.content = { pandoc.Span(number, { class = "number" }), pandoc.Space(), table.unpack(header.content) }
      end
      header.attributes = {}
      return header
    end,
    Math = function(maths)
      local display = maths.mathtype == "DisplayMath" and "block" or "inline"
      return pandoc.RawInline("html", ('<math display="%s">%s</math>'):format(display, mathml.html(mathml.read(maths))))
    end,
    Span = function(span)
      local number, ink = span.attributes.number, span.attributes.colour
      span.attributes = { style = ink and "color: #" .. ink }
      if span.classes[1] == "equation" then
        span.content =
          { pandoc.Span(span.content, { class = "scroll" }), pandoc.Str(number and "(" .. number .. ")" or "") }
      end
      return span
    end,
  },
}
