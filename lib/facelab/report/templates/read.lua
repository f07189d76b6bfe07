-- One part's Markdown, HTML or picture, as pandoc's blocks. Only what all three formats can show is kept.

local rewrite, mathml = require("tex"), require("mathml")
local MARKDOWN = "commonmark+pipe_tables+strikeout+autolink_bare_uris+smart+task_lists+east_asian_line_breaks"
local FORMATS = pandoc.List { "png", "jpeg", "gif", "webp", "svg" }
local UNSHOWN = pandoc.List { "audio", "button", "canvas", "embed", "iframe", "input", "object", "script", "select", "svg", "video" }
local SCREEN_DPI, TEXT_INCHES = 96, 6.7
local M = { problems = pandoc.List {}, notes = pandoc.List {} }
local pictures = 0

local function tell(list, words)
  local line = M.part.where .. ": " .. words
  if not list:includes(line) then list:insert(line) end
  return {}
end

function M.note(words) return tell(M.notes, words .. ".") end
local function refuse(words) return tell(M.problems, words) end

local function unhex(text)
  return (text:gsub("%x%x", function(byte) return string.char(tonumber(byte, 16)) end))
end
function M.unquote(url) return (url:gsub("%%(%x%x)", unhex)) end

local function known_colour(name)
  if not colour(name) then M.note("the colour " .. name .. " is left out. Use a plain one, such as red") end
  return colour(name)
end

local function maths(source)
  local inline = source:match("^%$([^$].*)%$$") or source:match("^\\\\%((.*)\\\\%)$") or source:match("^\\%a*ref.*")
  local tex, labels, tag, tagged =
    rewrite(inline or source:match("^%$%$(.*)%$%$$") or source:match("^\\\\%[(.*)\\\\%]$") or source)
  if not tex:find("%S") or M.part.kind == "macros" then return {} end
  local style = inline and "InlineMath" or "DisplayMath"
  local tree, complaint = mathml.read(pandoc.Math(style, (tex:gsub("\\e?q?ref%s*%b{}", "0"))))
  if not tree then
    local command = complaint:match("unexpected control sequence (\\%a+)")
    local advice = command
        and ("%s is unknown here, or its argument is wrong. Check it, or define it: $\\newcommand{%s}{...}$."):format(
          command,
          command
        )
      or ("%s. Check the braces and \\begin names, and put words in \\text{...}."):format(
        complaint:match("unexpected[^\n]*") or "unreadable"
      )
    return refuse(("this maths cannot be converted: %s\n    %s"):format(advice, source))
  end
  if tex:find("\\hline") or tex:find("{array}%s*{[lcr ]*|") then M.note("the rules of an array are not drawn") end
  for name in source:gmatch("color%s*{(.-)}") do
    known_colour(name)
  end
  if inline then return pandoc.Math(style, tex) end
  local plain = (tagged or source:find("^%$*%s*\\begin{%a+%*}") and not tag) and "true" or nil
  return pandoc.Span(
    pandoc.Math(style, tex),
    { class = "equation", labels = table.concat(labels, "\n"), number = tag or nil, plain = plain }
  )
end

-- `wish` holds a width or a height as HTML gives them.
function M.picture(file, alt, wish, inches)
  local size = pandoc.image.size(pandoc.system.read_file(file))
  local function length(key, whole)
    local number, unit = (tostring(wish[key] or (";" .. (wish.style or "")):match("[; ]" .. key .. ":%s*([^;]+)"))):match(
      "^([%d.]+)(.*)"
    )
    return tonumber(number)
      and (unit == "%" and whole and number / 100 * whole or unit:match("^p?x?$") and number / SCREEN_DPI)
  end
  local height = length("height")
  inches = inches or length("width", TEXT_INCHES) or height and height * size.width / size.height
  return pandoc.Image(
    alt,
    file,
    "",
    { inches = ("%.3f"):format(inches or size.width / math.max(size.dpi_horz, SCREEN_DPI)) }
  )
end

-- A picture in prose is copied in. One on the web becomes a link, as the report fetches nothing.
local function linked_picture(image)
  local source, alt = image.src, pandoc.utils.stringify(image.caption)
  if source:match("^%a[%w+.-]+://") or source:match("^//") then
    M.note("a picture on the web becomes a link. To show it, save it beside the notebook")
    return pandoc.Link(alt ~= "" and alt or source, (source:gsub("^//", "https://")))
  end
  local name = M.unquote(source):gsub("^attachment:", ""):gsub("\\", "/")
  local mime, encoded = next((M.part.attachments or {})[name] or {})
  if mime then source = "data:" .. mime .. ";base64," .. encoded end
  local found, _, bytes
  if source:match("^data:") then
    found, _, bytes = pcall(pandoc.mediabag.fetch, source)
  else
    found, bytes = pcall(pandoc.system.read_file, pandoc.path.join { M.part.folder, name })
  end
  name = source:match("^data:") and not mime and "that is written into it" or name
  if not found then
    return about.pictures_to_come and {}
      or refuse("cannot read the picture " .. name .. ". Put it beside the notebook.")
  end
  local format = pandoc.image.format(bytes)
  if not FORMATS:includes(format) or not pcall(pandoc.image.size, bytes) then
    return refuse("cannot show the picture " .. name .. ". Save it as PNG, JPEG, GIF, WebP or SVG.")
  end
  if format == "svg" and (bytes:find("<foreignObject") or bytes:find("<text[^>]*>[^<]*[\227-\237]")) then
    M.note("the PDF and Word may lack some words of " .. name .. ". Save it as PNG")
  end
  pictures = pictures + 1
  local file = ("media/%d.%s"):format(pictures, format)
  pandoc.system.make_directory("media", true)
  pandoc.system.write_file(file, bytes)
  return M.picture(file, alt ~= "" and alt or name, image.attributes)
end

local function raw(element)
  local tag = element.text:lower():match("^<(%a+)")
  if tag == "style" and element.text:find("color") then M.note("the colours of its style sheet are left out") end
  return UNSHOWN:includes(tag) and M.note("<" .. tag .. "> shows only in the notebook") or {}
end

local function restore(code)
  if code.classes[1] == "mermaid" then M.note("a Mermaid diagram shows as its text. Save it as a picture instead") end
  code.text = code.text:gsub('<span data%-tex="(%x+)"></span>', unhex):gsub("&#45;&#45;", "--")
  code.attr = pandoc.Attr("", { (code.classes[1] or ""):match("^%w+$") })
  return code
end

local function span(element)
  if element.attributes.tex then return maths(unhex(element.attributes.tex)) end
  local name = (";" .. (element.attributes.style or "")):match("[; ]color%s*:%s*([^; ]+)")
  return pandoc.Span(
    element.content,
    { id = element.identifier, class = element.classes:find("mark"), colour = name and known_colour(name) }
  )
end

-- A div's paragraphs, in the middle if it asks for that. Each ends its line, as in a browser.
local function lines(div)
  local centred = div.attributes.align == "center" or (div.attributes.style or ""):find("text%-align%s*:%s*center")
  return div.content:map(function(block)
    if block.t ~= "Para" and block.t ~= "Plain" then return block end
    return centred and pandoc.Div(pandoc.Para(block.content), { class = "centred" }) or pandoc.Para(block.content)
  end)
end

function M.html(text)
  text = text
    :gsub("(<h%d>)<center>(.-)</center>", "%1%2")
    :gsub("<(/?)center>", '<%1div align="center">')
    :gsub("<p( [^>]-align[^>]*)>(.-)</p>", "<div%1>%2</div>") -- pandoc keeps no attribute of a <p>
    :gsub("<table.-</table>", function(grid) -- nor a span from what it takes for a head into the body
      if not grid:find("<thead") and (grid:match("<tr.-</tr>") or ""):find("rowspan") then
        return (grid:gsub("<th([ >].-)</th>", "<td%1</td>"))
      end
    end)
  text = text:gsub("<font[^>]-color=[\"']?([#%w]+)[^>]*>(.-)</font>", '<span style="color:%1">%2</span>'):gsub(
    "<(%w+)( [^>]-style=[\"'][^>]-color[^>]*)>(.-)</%1>",
    function(tag, style, inside) -- only a span or a div keeps its style
      if tag ~= "span" and tag ~= "div" and not inside:find("<[pt][%s>rd]") then
        return ("<%s%s><span%s>%s</span></%s>"):format(tag, style, style, inside, tag)
      end
    end
  )
  return pandoc.read(text, "html+raw_html-auto_identifiers").blocks:walk {
    RawBlock = raw,
    RawInline = raw,
    Code = restore,
    CodeBlock = restore,
    Span = span,
    Image = linked_picture,
    Div = function(div)
      local function inked(block)
        block.content = { span(pandoc.Span(block.content, { style = div.attributes.style })) }
        return block
      end
      local anchor = div.identifier ~= "" and pandoc.Para { pandoc.Span({}, { id = div.identifier }) } or {}
      if (div.attributes.style or ""):find("color") then div = div:walk { Para = inked, Plain = inked } end
      return pandoc.Blocks(anchor) .. lines(div)
    end,
    Figure = function(figure) return lines(pandoc.Div(figure.content .. figure.caption.long, { align = "center" })) end,
    Link = function(link) return pandoc.Link(link.content, link.target, "", { from = M.part.notebook }) end,
    Table = function(grid)
      if #grid.colspecs < 2 and #grid.head.rows > 0 and pandoc.utils.stringify(grid) == "" then return {} end
      grid = grid:walk {
        Div = function(inner) return inner.classes[1] == "centred" and pandoc.Plain(inner.content[1].content) or nil end,
        Span = function(inner)
          return inner.classes[1] == "equation" and pandoc.Math("InlineMath", inner.content[1].text) or nil
        end,
      }
      local caption = pandoc.utils.blocks_to_inlines(grid.caption.long)
      grid.attr, grid.caption = pandoc.Attr(), pandoc.Caption()
      grid.colspecs = grid.colspecs:map(function(column) return { column[1] } end)
      return #caption == 0 and grid or pandoc.Div({ pandoc.Plain(caption), grid }, { kind = "Table" })
    end,
  }
end

-- By way of HTML, so that tags written in the Markdown are understood too.
function M.markdown(text)
  local parsed = pandoc.read(text .. "\n", MARKDOWN) -- a table's last row is lost unless its line is ended
  local written = pandoc.write(parsed, "html-task_lists", { wrap_text = "none", highlight_method = "none" })
  return M.html((written:gsub("<embed ", "<img "))) -- pandoc's tag for a picture of an unusual kind
end

return M
