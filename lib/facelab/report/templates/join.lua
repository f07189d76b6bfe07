-- A pandoc reader: the parts that parts.py lists become one numbered, cross-referenced document.

local MARKDOWN = "commonmark+pipe_tables+strikeout+autolink_bare_uris+smart"
local FORMATS = pandoc.List { "png", "jpeg", "gif", "webp", "svg" }
local FIGURE_DPI, SCREEN_DPI = 200, 96

local part -- the one being read
local sections, counts = { 0, 0, 0 }, {}
local section, numbered = nil, true -- the target of the latest heading; false under References
local targets = {} -- "notebook#name" to { id, label }
local serial = 0

local function fail(problem)
  io.stderr:write(part.where, ": ", problem, "\n")
  os.exit(1)
end

local function unique(prefix)
  serial = serial + 1
  return prefix .. serial
end

local function unhex(text)
  return (text:gsub("%x%x", function(byte) return string.char(tonumber(byte, 16)) end))
end

local function unquote(url) return (url:gsub("%%(%x%x)", unhex)) end

-- Numbers ---------------------------------------------------------------------------------------

local function register(name, target)
  for _, key in ipairs { part.notebook .. "#" .. name:lower(), "#" .. name:lower() } do
    targets[key] = targets[key] or target
  end
end

-- The attributes of the next Figure, Table or Equation.
local function number(kind, name)
  counts[kind] = (counts[kind] or 0) + 1
  local digits = sections[1] .. "." .. counts[kind]
  local id = kind:lower() .. "-" .. digits
  if name then register(name, { id = id, label = kind .. " " .. digits }) end
  return pandoc.Attr(id, { kind:lower() }, { number = digits })
end

local function heading(header)
  local words, level = pandoc.utils.stringify(header), header.level
  if level == 1 then numbered = words ~= "References" and words ~= "参考文献" end
  if numbered and level <= #sections then
    sections[level] = sections[level] + 1
    for deeper = level + 1, #sections do sections[deeper] = 0 end
    if level == 1 then counts = {} end
    local digits = table.concat(sections, ".", 1, level)
    section = { id = "section-" .. digits, label = (level == 1 and "Chapter " or "Section ") .. digits }
    header.attr = pandoc.Attr(section.id)
  else
    section = { id = unique("heading-") }
    header.attr = pandoc.Attr(section.id, { "unnumbered" })
  end
  register("", section)
  register(words:gsub(" ", "-"), section)
  return header
end

-- Reading Markdown and HTML ---------------------------------------------------------------------

local function maths(source)
  local inline = source:match("^%$([^$].*)%$$")
  local tex = (inline or source:match("^%$%$(.*)%$%$$") or source):gsub("^%s+", "")
  local element = pandoc.Math(inline and "InlineMath" or "DisplayMath", tex)
  local warnings = pandoc.log.silence(function()
    pandoc.write(pandoc.Pandoc { element }, "html", { html_math_method = "mathml" })
  end)
  if #warnings > 0 then fail("this maths cannot be converted:\n" .. source) end
  return element
end

local function picture(file, bytes, dpi, alt, width)
  local format = pandoc.image.format(bytes)
  if not FORMATS:includes(format) then fail("not a PNG, JPEG, GIF, WebP or SVG picture: " .. alt) end
  local size = pandoc.image.size(bytes)
  width = width or size.width / (dpi or math.max(size.dpi_horz, SCREEN_DPI))
  return pandoc.Image(alt, file, "", { inches = string.format("%.3f", width) })
end

local function saved_picture(dpi, alt)
  return picture(part.file, pandoc.system.read_file(part.file), dpi, alt)
end

-- A picture in prose is copied in. One on the web becomes a link, as the report fetches nothing.
local function linked_picture(image)
  local source, alt = image.src, pandoc.utils.stringify(image.caption)
  if source:match("^%a[%w+.-]+://") or source:match("^//") then
    return pandoc.Link(alt ~= "" and alt or source, (source:gsub("^//", "https://")))
  end
  local name = unquote(source):gsub("^attachment:", "")
  local mime, encoded = next((part.attachments or {})[name] or {})
  if mime then source = "data:" .. mime .. ";base64," .. encoded end
  local found, bytes
  if source:match("^data:") then
    found, _, bytes = pcall(pandoc.mediabag.fetch, source)
  else
    found, bytes = pcall(pandoc.system.read_file, pandoc.path.join { part.folder, name })
  end
  if not found then fail("cannot read the picture " .. name) end
  local file = unique("media/") .. (pandoc.image.format(bytes) == "svg" and ".svg" or "")
  pandoc.system.make_directory("media", true)
  pandoc.system.write_file(file, bytes)
  local pixels = tonumber(((image.attributes.width or ""):gsub("px$", "")))
  return picture(file, bytes, SCREEN_DPI, alt ~= "" and alt or name:sub(1, 80), pixels and pixels / SCREEN_DPI)
end

-- Only structure is kept: scripts, styles and attributes would not reach the PDF.
local function html(text)
  local name -- of the next display equation
  local function nothing() return {} end
  local function restore(code)
    code.text = code.text:gsub('<span data%-tex="(%x+)"></span>', unhex)
    code.attr = pandoc.Attr("", { code.classes[1] })
    return code
  end
  return pandoc.read(text, "html+raw_html-auto_identifiers").blocks:walk {
    RawBlock = nothing,
    RawInline = nothing,
    Div = function(div) return div.content end,
    Figure = function(figure) return figure.content .. figure.caption.long end,
    Code = restore,
    CodeBlock = restore,
    Image = linked_picture,
    Link = function(link) return pandoc.Link(link.content, link.target, "", { from = part.notebook }) end,
    Table = function(grid)
      grid.attr = pandoc.Attr()
      grid.colspecs = grid.colspecs:map(function(column) return { column[1] } end)
      return grid
    end,
  }:walk {
    traverse = "topdown",
    Header = heading,
    Span = function(span)
      if span.attributes.tex then
        local element = maths(unhex(span.attributes.tex))
        if element.mathtype == "InlineMath" then return element end
        local attr = number("Equation", name)
        name = nil
        return pandoc.Span(element, attr), false
      elseif span.identifier:match("^eq%-") then
        name = span.identifier
      elseif span.identifier ~= "" then
        register(span.identifier, section)
      end
      return pandoc.Span(span.content)
    end,
  }
end

-- A table's last row is lost unless its line is ended.
local function parse(text) return pandoc.read(text .. "\n", MARKDOWN) end

-- By way of HTML, so that tags written in the Markdown are understood too.
local function markdown(text)
  local options = { wrap_text = "none", highlight_method = "none" }
  local written = pandoc.write(parse(text), "html", options)
  return html((written:gsub("<embed ", "<img "))) -- pandoc's tag for a picture of an unusual kind
end

local function caption() return pandoc.Plain(pandoc.utils.blocks_to_inlines(markdown(part.caption))) end

local read = {
  markdown = function() return markdown(part.text) end,
  html = function() return html(part.text) end,
  code = function() return { pandoc.CodeBlock(part.text, { class = "python" }) } end,
  printed = function() return { pandoc.CodeBlock(part.text, { class = "printed" }) } end,
  picture = function() return { pandoc.Para { saved_picture(nil, "Output of " .. part.where) } } end,
  table = function()
    local attr = number("Table", "tbl-" .. part.name)
    return { pandoc.Div({ caption(), markdown(part.text)[1] }, attr) }
  end,
  figure = function()
    local attr = number("Figure", "fig-" .. part.name)
    attr.attributes.at = part.at
    attr.attributes.sliders = part.sliders and pandoc.json.encode(part.sliders)
    return { pandoc.Div({ caption(), pandoc.Plain { saved_picture(FIGURE_DPI, part.alt) } }, attr) }
  end,
}

-- Joining ---------------------------------------------------------------------------------------

local function resolve(link)
  local from = link.attributes.from
  if link.target:match("^https?://") or link.target:match("^mailto:") then
    return pandoc.Link(link.content, link.target)
  end
  local file, name = unquote(link.target):match("^([^#]*)#?(.*)$")
  name = "#" .. name:lower()
  local target = targets[(file == "" and from or file:gsub("^%./", "")) .. name]
    or (file == "" and name ~= "#" and targets[name])
  if not target then return pandoc.Span(link.content, { class = "unlinked" }) end
  if not target.label then return pandoc.Link(link.content, "#" .. target.id) end
  local reference = pandoc.Link(target.label, "#" .. target.id)
  return link.content .. { pandoc.Space(), pandoc.Str("("), reference, pandoc.Str(")") }
end

local function has_title(parts, notebook)
  for _, other in ipairs(parts) do
    if other.notebook == notebook and other.kind == "markdown" then
      for _, block in ipairs(parse(other.text).blocks) do
        if block.t == "Header" and block.level == 1 then return true end
      end
    end
  end
end

function Reader(input)
  local given = pandoc.json.decode(tostring(input), false)
  local body, abstract, notebook = pandoc.Blocks {}, pandoc.Blocks {}, nil
  for _, next_part in ipairs(given.parts) do
    part = next_part
    if part.notebook ~= notebook and not has_title(given.parts, part.notebook) then
      body:insert(heading(pandoc.Header(1, (part.notebook:gsub("%.ipynb$", ""):gsub("_", " ")))))
    end
    notebook = part.notebook
    if part.text ~= "" then
      local blocks = read[part.kind]()
      if part.role == "solution" then blocks = { pandoc.Div(blocks, { class = "solution" }) } end
      local into = part.role == "abstract" and abstract or body
      -- pdf.py looks for this comment, to name the cell that Typst objects to.
      body:insert(pandoc.RawBlock("typst", "// from " .. part.where))
      into:extend(blocks)
    end
  end
  local meta = given.about
  meta.abstract = #abstract > 0 and abstract or nil
  return pandoc.Pandoc(body, meta):walk { Link = resolve }
end
