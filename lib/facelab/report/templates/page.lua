-- The joined document's figures, tables and equations, as HTML.

local function raw(text) return pandoc.RawBlock("html", text) end

local function escape(text)
  return (text:gsub('[&<>"]', function(mark) return "&#" .. mark:byte() .. ";" end))
end

local function caption(div, kind)
  local label = pandoc.Strong(kind .. " " .. div.attributes.number .. ".")
  local words = pandoc.Inlines { label, pandoc.Space() } .. div.content[1].content
  return pandoc.Blocks { raw("<figcaption>"), pandoc.Plain(words), raw("</figcaption>") }
end

local function slider(given)
  local range = '<label><span>%s</span><input type="range" min="0" max="%d" value="%d" '
    .. 'aria-label="%s" autocomplete="off"><output></output></label>'
  return range:format(escape(given.label), #given.values - 1, given.start, escape(given.label))
end

local function image(element, source)
  local tag = '<img %salt="%s" style="width: %.0fpx">'
  local alt = escape(pandoc.utils.stringify(element.caption))
  return tag:format(source and 'src="' .. source .. '" ' or "", alt, element.attributes.inches * 110)
end

local function figure(div)
  local still, sliders = div.content[2].content[1], div.attributes.sliders
  local inside = '<div class="picture">' .. image(still, not sliders and still.src) .. "</div>"
  if sliders then -- page.js shows the frames
    local ranges = pandoc.List(pandoc.json.decode(sliders, false)):map(slider)
    inside = inside .. '<div class="sliders">' .. table.concat(ranges) .. "</div>"
  end
  local opening = ('<figure id="%s" data-file="%s">'):format(div.identifier, still.src)
  return pandoc.Blocks { raw(opening .. inside) } .. caption(div, "Figure") .. { raw("</figure>") }
end

return {
  {
    Div = function(div)
      if div.classes[1] == "figure" then return figure(div) end
      if div.classes[1] == "table" then
        local opening = pandoc.Blocks { raw('<figure id="' .. div.identifier .. '">') }
        return opening .. caption(div, "Table") .. { div.content[2], raw("</figure>") }
      end
    end,
  },
  {
    Image = function(element) return pandoc.RawInline("html", image(element, element.src)) end,
    Table = function(grid) return pandoc.Div(grid, { class = "scroll", tabindex = "0" }) end,
    Span = function(span)
      if span.classes[1] == "equation" then
        local number = pandoc.Span("(" .. span.attributes.number .. ")", { class = "number" })
        span.content = { pandoc.Span(span.content, { class = "scroll" }), number }
        return span
      end
    end,
  },
}
