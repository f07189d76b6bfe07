-- A pandoc reader: the parts that parts.py lists become one numbered, cross-referenced document.

local read, stringify = require("read"), pandoc.utils.stringify
local BOOK, FIGURE_DPI = about.layout == "book", 200

-- Parts -----------------------------------------------------------------------------------------

local function exhibit(part, kind, body)
  local caption = pandoc.Plain(pandoc.utils.blocks_to_inlines(read.markdown(part.caption)))
  local sliders = part.sliders and pandoc.json.encode(part.sliders)
  local name = (kind == "Table" and "tbl-" or "fig-") .. part.name
  return { pandoc.Div({ caption, body }, { kind = kind, name = name, part = part.id, at = part.at, sliders = sliders }) }
end

local function absent(part, advice)
  read.note(advice)
  local line = pandoc.Para { pandoc.Emph(phrase("This output shows only in the notebook.")) }
  return { pandoc.Div(line, { class = "absent", part = part.id }) }
end

local KINDS = {
  markdown = function(part) return read.markdown(part.text) end,
  macros = function(part)
    return read.markdown(table.concat(pandoc.List(part.text:gmatch("<span data%-tex.-</span>")))) and {}
  end,
  html = function(part) return read.html(part.text) end,
  code = function(part) return { pandoc.CodeBlock(part.text, { class = "python" }) } end,
  printed = function(part) return { pandoc.CodeBlock(part.text, { class = "printed" }) } end,
  note = function(part) return read.note(part.text) end,
  absent = function(part)
    return absent(part, "a widget or script shows only in the notebook. Use views.slider or print")
  end,
  plotly = function(part)
    return absent(part, "a plotly figure shows in the HTML only. For the PDF and Word, draw it with matplotlib")
  end,
  picture = function(part) return { pandoc.Para { read.picture(part.file, "Output of " .. part.where, part.size) } } end,
  table = function(part) return exhibit(part, "Table", read.markdown(part.text)[1]) end,
  figure = function(part)
    local inches = part.width or pandoc.image.size(pandoc.system.read_file(part.file)).width / FIGURE_DPI
    return exhibit(part, "Figure", pandoc.Plain { read.picture(part.file, part.alt, {}, inches) })
  end,
}

local function levels(parts, notebook)
  local found = pandoc.List {}
  for _, part in ipairs(parts) do
    if part.notebook == (notebook or part.notebook) then
      part.blocks:walk { Header = function(header) found:insert(header.level) end }
    end
  end
  return found
end

-- Numbers ---------------------------------------------------------------------------------------

local sections, counts, serial = { 0, 0, 0 }, {}, 0
local section, silent = {}, 9 -- the target of the latest heading; headings below level `silent` get no number
local targets, formulas = {}, {} -- "notebook#name" to { id, label }; a \label to its equation's number

local function register(name, target)
  for _, key in ipairs { read.part.notebook .. "#" .. name:lower(), "#" .. name:lower() } do
    targets[key] = targets[key] or target
  end
end

local function unique(prefix)
  serial = serial + 1
  return prefix .. serial
end

-- The heading's words after a number of its own, such as 1.2, IV., 一、 or 第三章; nil if it has none.
local function after_number(words)
  for numeral in ("一二三四五六七八九十"):gmatch(utf8.charpattern) do
    words = words:gsub(numeral, "\1")
  end
  words = words:gsub("、", ". "):gsub("．", ". "):gsub("（", "("):gsub("）", ")")
  for _, number in ipairs {
    "%d%d?%.[%d.]*%d ",
    "%d%d?[.)]%f[^%d.)]",
    "[\1]+[.) ]",
    "[IVX]+%. ",
    "%([%w\1]%d?\1?%)",
    "第 ?[%d\1]+ ?章",
    "第 ?[%d\1]+ ?节",
    "第 ?[%d\1]+ ?部分",
  } do
    local rest = words:match("^" .. number .. " *(.*)")
    if rest then return rest end
  end
  return words:match("^%d%d? +([%u\128-\255].*)")
end

local function is_references(block)
  local words = block.t == "Header" and stringify(block)
  words = words and (after_number(words) or words):lower()
  return words == "references" or words == "bibliography" or words == "参考文献"
end

local function heading(header)
  local words, level, digits = stringify(header), header.level, nil
  local own = after_number(words)
  if level <= silent then silent = (own or is_references(header)) and level or 9 end
  if level <= #sections and level <= silent and (own or not is_references(header)) then
    sections[level] = sections[level] + 1
    for other, count in ipairs(sections) do
      sections[other] = other > level and 0 or math.max(count, 1)
    end
    if level == 1 and BOOK then counts = {} end
    digits = not own and table.concat(sections, ".", 1, level) or nil
  end
  section =
    { id = unique("section-"), label = digits and phrase(level == 1 and BOOK and "Chapter {}" or "Section {}", digits) }
  header.attr = pandoc.Attr(section.id, {}, { number = digits, own = own and "true" })
  register("", section)
  register(words:gsub(" ", "-"), section)
  return header
end

-- Give a Figure, Table or Equation its number and its id.
local function number(element, kind, name)
  if not element.attributes.number then
    counts[kind] = (counts[kind] or 0) + 1
    element.attributes.number = (BOOK and sections[1] .. "." or "") .. counts[kind]
  end
  element.identifier = unique(kind:lower() .. "-")
  if name then register(name, { id = element.identifier, label = phrase(kind) .. " " .. element.attributes.number }) end
  return element
end

local anchor -- the name of the next display equation
local NUMBERING = {
  traverse = "topdown",
  Header = heading,
  Div = function(div) return div.attributes.name and number(div, div.attributes.kind, div.attributes.name) or nil end,
  Span = function(span)
    if span.classes[1] == "equation" then
      if span.attributes.plain and not anchor then return end
      span, anchor = number(span, "Equation", anchor), nil
      for label in (span.attributes.labels or ""):gmatch("[^\n]+") do
        formulas[label] = span.attributes.number
      end
      return span, false
    elseif span.identifier:match("^eq%-") then
      anchor = span.identifier
    elseif span.identifier ~= "" then
      register(span.identifier, section)
    end
    span.identifier = ""
    return #span.content > 0 and span or {}
  end,
}

local RESOLVING = {
  Para = function(paragraph) return #paragraph.content == 0 and {} or nil end, -- it held only an anchor
  Link = function(link)
    if link.target:match("^https?://") or link.target:match("^mailto:") then
      return pandoc.Link(link.content, link.target)
    end
    local file, name = read.unquote(link.target):match("^([^#]*)#?(.*)$")
    name = "#" .. name:gsub("^cell%-id=", ""):lower()
    local target = targets[(file == "" and link.attributes.from or file:gsub("^%./", "")) .. name]
      or (file == "" and name ~= "#" and targets[name])
    if not (target and target.id) then return pandoc.Span(link.content, { class = "unlinked" }) end
    if not target.label then return pandoc.Link(link.content, "#" .. target.id) end
    local reference = pandoc.Link(target.label, "#" .. target.id)
    if about.language == "zh" then return link.content .. { pandoc.Str("（"), reference, pandoc.Str("）") } end
    return link.content .. { pandoc.Space(), pandoc.Str("("), reference, pandoc.Str(")") }
  end,
  Math = function(maths)
    maths.text = maths.text:gsub("\\(e?q?)ref%s*{(.-)}", function(brackets, label)
      if not formulas[label] then read.notes:insert("no equation has \\label{" .. label .. "}.") end
      return (brackets == "" and "\\text{%s}" or "\\text{(%s)}"):format(formulas[label] or "???")
    end)
    return maths
  end,
}

-- References ------------------------------------------------------------------------------------

-- Whether `text` names the entry's first author, any others, and then its year.
local function cites(text, entry)
  local author, year = entry:match("^([^,]+),.-%((%d%d%d%d)%)")
  for between in text:gmatch("%f[%a]" .. author:gsub("%p", "%%%0") .. "%f[%A]([^%d;)]-)" .. year) do
    local others = between
      :gsub("%u[%a\128-\255]+", "")
      :gsub("and", "")
      :gsub("others", "")
      :gsub("et al", "")
      :gsub("%f[%a]s%f[%A]", "")
    if
      not others:find("%a")
      and not between:gsub("al%.", ""):find("%l%l%.")
      and not between:find("^%.")
      and #between < 60
    then
      return true
    end
  end
end

-- List the works that are cited, under the writer's own heading if there is one, after the last notebook.
local function add_references(body, text)
  local _, first = body:find_if(function(block) return is_references(block) and (block.level == 1 or not BOOK) end)
  local list, last = pandoc.Blocks {}, first and body[first].attributes.last
  while first and body[first] and (#list == 0 or body[first].t ~= "Header" or body[first].level > list[1].level) do
    list:insert(body:remove(first))
  end
  local header = list:remove(1) or pandoc.Header(1, phrase("References"), { id = "references" })
  local own = {}
  list:walk {
    Para = function(entry) table.insert(own, stringify(entry)) end,
    Plain = function(entry) table.insert(own, stringify(entry)) end,
  }
  for _, entry in ipairs(pandoc.read(pandoc.system.read_file("references.md"), "commonmark").blocks) do
    local words = stringify(entry)
    local listed = table
      .concat(own, "\n")
      :find(words:match("^[^,]+"):gsub("%p", "%%%0") .. "%f[%A][^\n]-" .. words:match("%((%d%d%d%d)%)"))
    if cites(text, words) and not listed then list:insert(entry) end
  end
  if not list:find_if(function(block) return block.t ~= "RawBlock" end) then return end
  body:insert(last and first or #body + 1, pandoc.Div(list, { class = "references" }))
  body:insert(last and first or #body, header)
end

-- Joining ---------------------------------------------------------------------------------------

function Reader(input)
  local parts = pandoc.List(pandoc.json.decode(tostring(input), false))
  for _, part in ipairs(parts) do
    read.part = part
    part.blocks = pandoc.Blocks(part.text ~= "" and KINDS[part.kind](part) or {})
  end
  if #read.problems > 0 then
    io.stderr:write(table.concat(read.problems, "\n"))
    os.exit(1)
  end
  if about.rehearsal then return pandoc.Pandoc {} end

  local meta = {
    title = pandoc.Inlines(about.title),
    author = about.author,
    language = about.language == "zh" and "zh-CN" or "en",
  }
  local found, single = levels(parts), #parts == 0 or parts[1].notebook == parts[#parts].notebook
  local shift = 0
  if single and not BOOK then -- a lone first-level heading is the article's title
    local titled = found[1] == 1 and not found:find(1, 2)
    shift = #found > (titled and 1 or 0) and math.min(table.unpack(found, titled and 2 or 1)) - 1 or 0
    for _, part in ipairs(parts) do
      part.blocks = part.blocks:walk {
        Header = function(header)
          if titled and header.level == 1 then
            local key = about.untitled and "title" or stringify(header) ~= about.title and "subtitle"
            if key then meta[key] = header.content end
            return {}
          end
          header.level = header.level - shift
          return header
        end,
      }
    end
  end

  local body, abstract, notebook, prose, computed = pandoc.Blocks {}, pandoc.Blocks {}, nil, {}, false
  for _, part in ipairs(parts) do
    read.part = part
    if part.notebook ~= notebook and (BOOK or not single) and not levels(parts, part.notebook):includes(1) then
      body:insert(heading(pandoc.Header(1, (part.notebook:gsub("%.ipynb$", ""):gsub("_", " ")))))
    end
    notebook, computed = part.notebook, computed or part.file or part.kind == "table"
    local blocks = part.blocks:walk(NUMBERING)
    for _, block in ipairs(blocks) do
      if is_references(block) and notebook == parts[#parts].notebook then block.attributes.last = "true" end
      table.insert(prose, block.t ~= "CodeBlock" and stringify(block) or "")
    end
    if part.role == "solution" and #blocks > 0 then blocks = { pandoc.Div(blocks, { class = "solution" }) } end
    -- pdf.py looks for this comment, to name the cell that Typst objects to.
    if #blocks > 0 then body:insert(pandoc.RawBlock("typst", "// from " .. part.where)) end
    (part.role == "abstract" and abstract or body):extend(blocks)
  end
  add_references(body, table.concat(prose, ";"))
  if computed and about.version then
    body:insert(
      pandoc.Div(
        pandoc.Para(phrase("The figures and tables were computed with facelab {}.", about.version)),
        { class = "colophon" }
      )
    )
  end
  meta.abstract = #abstract > 0 and abstract or nil
  meta.course, meta.date, meta.details, meta.book = about.course, about.date, pandoc.List(about.details), BOOK
  meta.pagetitle = stringify(meta.title)
  meta.words = { abstract = phrase("Abstract"), contents = phrase("Contents") }
  local document = pandoc.Pandoc(body, meta):walk(RESOLVING)
  for _, note in ipairs(read.notes) do
    io.stderr:write("Note: ", note, "\n")
  end
  return document
end
