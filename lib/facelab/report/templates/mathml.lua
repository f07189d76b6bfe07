-- A formula as a tree of MathML, written out for the browser or for Typst.
-- pandoc's own Typst loses limits, sized brackets and spaces, so both come from this one tree.

local M = {}
local ENTITIES = { lt = "<", gt = ">", amp = "&", quot = '"' }
local SIGNS = { ["+"] = true, ["−"] = true, ["±"] = true, ["×"] = true, ["⋅"] = true }
local function entity(hash, name) return hash == "#" and utf8.char(tonumber(name)) or ENTITIES[name] end

-- Returns the tree, or nil and pandoc's complaint.
function M.read(maths)
  local written
  maths = pandoc.Math(maths.mathtype, (maths.text:gsub("\\[lr]([Vv]ert)", "\\%1"))) -- pandoc would stretch these
  local warnings = pandoc.log.silence(
    function()
      written = pandoc.write(pandoc.Pandoc { maths }, "html", { html_math_method = "mathml", wrap_text = "none" })
    end
  )
  if #warnings > 0 then return nil, pandoc.json.decode(pandoc.json.encode(warnings[1]), false).message end
  local node = { tag = "mrow", attr = {} }
  for closing, tag, attributes, text in
    (written:match("<semantics>(.*)<annotation") or ""):gmatch("<(/?)(%a+)([^>]*)>([^<]*)")
  do
    if closing == "" then
      node = { tag = tag, attr = {}, parent = node, text = text:gsub("&(#?)(%w+);", entity) }
      for key, value in attributes:gmatch('(%a+)="(.-)"') do
        node.attr[key] = value
      end
      if node.attr.form then node.text = node.text:gsub("∥", "‖") end
    end
    if closing == "/" or attributes:match("/$") then
      local style, value = node.text:match("^\u{E000}(%a+)=(.*)") -- from tex.lua
      local before = node.parent[#node.parent] -- pandoc takes a sign for unary when a norm follows it
      if
        node.tag == "mi"
        and SIGNS[node.text]
        and before
        and node.parent.tag == "mrow"
        and before.tag ~= "mspace"
        and (before.tag ~= "mo" or before.attr.form == "postfix")
      then
        node.tag = "mo"
      end
      if style and #node.parent == 0 and (node.parent.tag == "mrow" or node.parent.tag == "mtd") then
        node.parent[style] = value
      else
        table.insert(node.parent, style and { tag = "mrow", attr = {} } or node)
      end
      node = node.parent
    end
  end
  return node
end

-- pandoc slants what \mathbf leaves upright.
local function letters(node)
  local above = node
  while above and not above.upright do
    above = above.parent
  end
  local text = (node.text or ""):gsub("\u{2061}", ""):gsub("^%*$", "∗")
  return (
    text:gsub(utf8.charpattern, function(letter)
      local code = utf8.codepoint(letter)
      if above and code >= 0x1D468 and code <= 0x1D49B then return utf8.char(code - 0x68) end
    end)
  )
end

local function has_scripts(node) return node.tag:match("^msu") or node.tag:match("^munder") or node.tag == "mover" end

-- A name such as log, with or without its scripts.
local function is_function(node)
  if node.tag == "mi" then return utf8.len(node.text) > 1 end
  if node.tag == "mrow" then return #node == 2 and node[2].text == "\u{2061}" end
  return has_scripts(node) and is_function(node[1])
end

local function accent(node)
  return (node.tag == "mover" or node.tag == "munder") and node[2].attr.accent and node[2].text
end

-- Chromium places an accent well only if it stretches, or is a letter in its own right.
local SPACING = { ["\u{302}"] = "ˆ", ["\u{303}"] = "˜", ["\u{307}"] = "˙", ["\u{308}"] = "¨", ["\u{30C}"] = "ˇ", ["\u{30A}"] = "˚", ["‾"] = "ˉ" }

-- It cuts long braces short, and does not stretch these others. Each is a path in a box of 100 by 10.
local PATHS = {
  ["⏟"] = "M0 0Q0 5 4 5H46Q50 5 50 10Q50 5 54 5H96Q100 5 100 0",
  ["⏞"] = "M0 10Q0 5 4 5H46Q50 5 50 0Q50 5 54 5H96Q100 5 100 10",
  ["→"] = "M0 5H100M86 1L100 5L86 9",
  ["\u{20D6}"] = "M100 5H0M14 1L0 5L14 9",
  ["\u{303}"] = "M0 7Q25 0 50 5T100 3",
}
local STRETCHED = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 100 10' preserveAspectRatio='none'>"
  .. "<path d='%s' fill='none' stroke='black' vector-effect='non-scaling-stroke'/></svg>"

function M.html(node, small)
  local tag, attr, inside, mark = node.tag, node.attr, escape(letters(node)), accent(node)
  if tag == "mo" and inside == "" then return "" end
  if attr.minsize then -- Chromium sizes a bracket under a script only if it has company
    local size = attr.minsize:match("[%d.]+") / 100 .. "em"
    return ('<mrow><mo minsize="%s" maxsize="%s" lspace="0" rspace="0" symmetric="true" stretchy="true">%s</mo><mi></mi></mrow>'):format(
      size,
      size,
      inside
    )
  end
  if tag == "mo" and small then
    attr.lspace, attr.rspace = "0", "0"
  end
  if PATHS[mark] and (#node[1] > 0 or mark == "⏟" or mark == "⏞") then
    local image = escape(('url("data:image/svg+xml,%s")'):format(STRETCHED:format(PATHS[mark])))
    return ('<mrow class="path-%s" style="background-image: %s">%s</mrow>'):format(tag, image, M.html(node[1], small))
  end
  if tag == "msup" and node[2].text:match("^\226\128[\178-\180]$") then
    tag, node[2].tag = "mrow", "mi"
  end -- primes are raised already
  if mark and #node[1] > 0 and mark ~= "‾" then
    node[2].attr.stretchy = "true"
  elseif mark then
    node[2].text = SPACING[mark] or mark
  end
  if mark == "‾" and #node[1] > 0 then mark = "¯" end
  for i, child in ipairs(node) do
    local before = node.tag == "mrow" and node[i - 1]
    local gap = before and child.tag ~= "mo" and is_function(before) and not (child[1] and child[1].attr.form)
      or before and before.tag ~= "mo" and is_function(child)
    inside = inside
      .. (gap and '<mspace width="0.17em"></mspace>' or "")
      .. M.html(child, small or i > 1 and has_scripts(node))
  end
  -- Chromium draws no enclosures or rules, so page.css does.
  if tag == "menclose" then
    tag, attr = "mrow", { class = attr.notation }
  end
  if mark == "¯" or mark == "_" then return ('<mrow class="%s">%s</mrow>'):format(tag, M.html(node[1])) end
  if mark then attr[tag == "mover" and "accent" or "accentunder"] = "true" end
  attr.mathcolor, attr.mathsize = node.colour and "#" .. node.colour, node.size and node.size .. "%"
  attr.displaystyle = node.display or attr.displaystyle
  local opening = pandoc.List {}
  for key, value in pairs(attr) do
    opening:insert((' %s="%s"'):format(key, value))
  end
  opening:sort()
  return ("<%s%s>%s</%s>"):format(tag, table.concat(opening), inside, tag)
end

local ACCENTS = {
  ["¯"] = "overline(%s)", ["_"] = "underline(%s)", ["‾"] = "macron(%s)", ["→"] = "arrow(%s)",
  ["⏞"] = "overbrace(%s)", ["⏟"] = "underbrace(%s)", ["⎴"] = "overbracket(%s)", ["⎵"] = "underbracket(%s)",
}
local FORMS = {
  msub = "attach(scripts(%s),br:%s)", msup = "attach(scripts(%s),tr:%s)", msubsup = "attach(scripts(%s),br:%s,tr:%s)",
  munder = "attach(limits(%s),b:%s)", mover = "attach(limits(%s),t:%s)", munderover = "attach(limits(%s),b:%s,t:%s)",
  mfrac = "frac(%s,%s)", mroot = "root(%s,%s)", msqrt = "sqrt(%s)", mphantom = "std.hide(%s)",
  box = "boxed(%s)", updiagonalstrike = "cancel(%s)", downdiagonalstrike = "cancel(%s,inverted:#true)",
  ["updiagonalstrike downdiagonalstrike"] = "cancel(%s,cross:#true)",
}

-- No white space is written, as Typst would show some of it.
function M.typst(node)
  local tag, attr, text, mark = node.tag, node.attr, letters(node), accent(node)
  local symbols = text:gsub(utf8.charpattern, function(letter) return ("\\u{%X}"):format(utf8.codepoint(letter)) end)
  local quoted = '"' .. text:gsub('[\\"]', "\\%0"):match("^ *(.-) *$") .. '"'
  local parts = pandoc.List(table.move(node, 1, #node, 1, {})):map(function(child)
    local written = M.typst(child)
    return written == "" and tag ~= "mrow" and '""' or written
  end)
  local whole = table.concat(parts)
  if tag == "mspace" then return ("#h(%s);"):format(attr.width) end
  if tag == "mtext" then return quoted end
  if tag == "mn" and text:match("^%d[%d.]*%d$") then return quoted end
  if tag == "mrow" and is_function(node) then return "op(" .. parts[1] .. ")" end
  if tag == "mi" and is_function(node) then return "op(" .. quoted .. ")" end
  if attr.minsize then return ("stretch(%s,size:#%.2fem)"):format(symbols, attr.minsize:match("[%d.]+") / 100) end
  if attr.stretchy == "true" and attr.form == "infix" then return "mid(" .. symbols .. ")" end
  if tag == "mi" and text ~= "" then
    return (attr.mathvariant and "upright(%s)" or 'class("normal",%s)'):format(symbols)
  end
  if text ~= "" then return symbols end
  if mark then
    return ACCENTS[mark] and ACCENTS[mark]:format(parts[1]) or ("accent(%s,%s)"):format(parts[1], parts[2])
  end
  if tag == "mtable" then
    local first = node[1] and node[1][1] and node[1][1].attr or {}
    local gap, side = first.columnalign == "right" and "&" or ",", first.columnalign == "left" and "left" or "center"
    local rows = {}
    for i, row in ipairs(node) do
      rows[i] = table.concat(pandoc.List(table.move(row, 1, #row, 1, {})):map(M.typst), gap)
    end
    return ("mat(delim:#none,align:#%s,column-gap:#0.9em,row-gap:#%.1fem,%s)"):format(
      side,
      gap == "&" and 0.6 or 0.3,
      table.concat(rows, ";")
    )
  end
  if tag == "mtd" and whole == "" then return '""' end
  if attr.linethickness == "0" then return ("vec(delim:#none,%s,%s)"):format(parts[1], parts[2]) end
  if tag == "mroot" then
    parts = { parts[2], parts[1] }
  elseif tag == "msqrt" or tag == "mphantom" or tag == "menclose" then
    parts = { whole }
  end
  if tag:match("over$") or tag == "munder" then parts[1] = parts[1]:gsub("^\\u{219[024]}$", "stretch(%0)") end
  local form = FORMS[attr.notation or tag]
  if form then return form:format(table.unpack(parts)) end
  if whole == "" then return "" end
  if
    #node > 1
    and (
      node[1].attr.stretchy == "true" and not node[1].attr.minsize
      or node[#node].attr.stretchy == "true" and not node[#node].attr.minsize
    )
  then
    whole = "lr(" .. whole .. ")"
  end
  local display = node.display or attr.displaystyle
  if display then whole = (display == "true" and "display(%s)" or "inline(%s)"):format(whole) end
  if node.colour then whole = ('text(fill:#rgb("%s"),%s)'):format(node.colour, whole) end
  return node.size and ("text(size:#%.2fem,%s)"):format(node.size / 100, whole) or whole
end

return M
