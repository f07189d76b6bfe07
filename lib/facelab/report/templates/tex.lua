-- MathJax's TeX, rewritten as the smaller TeX that pandoc reads.

local SYNONYMS = {
  Bbb = [[\mathbb]], cfrac = [[\dfrac]], dbinom = [[\binom]], tbinom = [[\binom]], cr = [[\\]], newline = [[\\]],
  hbox = [[\text]], textup = [[\text]], textnormal = [[\text]], mathnormal = "", mathinner = "", smash = "",
  mathclap = "", mathllap = "", mathrlap = "", strut = "", mathstrut = "", hfill = "", notag = "", nonumber = "",
  hphantom = [[\phantom]], thinspace = [[\,]], negthinspace = [[\!]], space = [[\ ]], ldotp = ".", hdashline = [[\hline]],
  degree = "°", celsius = [[\text{°C}]], S = [[\text{§}]], LaTeX = [[\text{LaTeX}]], TeX = [[\text{TeX}]],
}
local FONTS = { rm = "rm", it = "it", sf = "sf", tt = "tt", cal = "cal", scr = "scr", frak = "frak", mit = "it" }
local STYLES = {
  tiny = "size=50", scriptsize = "size=70", small = "size=85", normalsize = "size=100", large = "size=120",
  Large = "size=144", LARGE = "size=173", huge = "size=207", Huge = "size=249", scriptstyle = "size=70",
  displaystyle = "display=true", textstyle = "display=false",
}
local INFIXES = { over = [[\frac{%s}{%s}]], atop = [[\substack{%s\\%s}]] }
local FULL_SIZE = { align = 1, aligned = 1, alignat = 1, gather = 1, gathered = 1, multline = 1, split = 1, dcases = 1 }
local SPACES = pandoc.List { "hspace", "hskip", "kern", "mspace", "mskip", "mkern" }
local EMS = { em = 1, ex = 0.43, pt = 0.1, px = 0.06, mu = 1 / 18, mm = 0.285, cm = 2.85, ["in"] = 7.2 }
local DEFINITIONS = {
  "\\r?e?newcommand%*?%s*{?%s*\\%a+%s*}?[^{]*%b{}",
  "\\DeclareMathOperator%*?%s*{?%s*\\%a+%s*}?%s*%b{}",
  "\\def%s*\\%a+[#%d%s]*%b{}",
  "\\let%s*\\%a+[%s=]*\\%a+",
}

-- pandoc keeps no style, so a group carries its own as a first piece of text. See mathml.lua.
local function mark(style) return "{\\text{\u{E000}" .. style .. "}" end

local function environment(name, body) return ("\\begin{%s}%s\\end{%s}"):format(name, body:sub(2, -2), name) end

local function space(command, length, unit)
  local known = SPACES:includes(command) and EMS[unit] and tonumber(length)
  return known and ("\\hspace{%.2fem}"):format(length * EMS[unit])
end

local macros = ""
local function expand(tex)
  for _, pattern in ipairs(DEFINITIONS) do
    tex = tex:gsub(pattern, function(definition)
      macros = macros
        .. definition
          :gsub("^\\newcommand", "\\renewcommand")
          :gsub("^\\DeclareMathOperator(%*?)%s*{?%s*(\\%a+)%s*}?%s*(%b{})", "\\renewcommand{%2}{\\operatorname%1%3}")
      return ""
    end)
  end
  if macros == "" then return tex end
  local _, expanded = pcall(
    function() return pandoc.read(macros .. "\\[ " .. tex .. "\\]", "latex").blocks[1].content[1].text end
  )
  return type(expanded) == "string" and expanded or tex
end

-- Switches such as \bf, and infixes such as \over, reach to the end of their group or cell.
local function scoped(tex)
  local at, lines = 1, false
  local function take(pattern)
    local found = tex:match("^" .. pattern, at)
    at = at + #(found or "")
    return found
  end
  local function group(opening, top)
    local done, text, open, infix, above = "", "", 0, nil, nil
    local function close()
      local whole = text .. ("}"):rep(open)
      whole = infix and infix:format(above, whole) or whole
      text, open, infix = "", 0, nil
      return opening and whole:find("%S") and opening .. whole .. "}" or whole
    end
    while true do
      local token = take("\\begin%b{}")
        or take("\\end%b{}")
        or take("\\text%a*%s*%b{}")
        or take("\\%a+")
        or take("\\?.")
      local name = token and token:match("^\\(%a+)") or ""
      local style = STYLES[name]
      if name == "color" then
        style = "colour=" .. (colour((take("%s*%b{}") or ""):match("[#%w]+") or "") or "000000")
      end
      if not token or not top and (token == "}" or name == "end" or name == "right") then
        return done .. close() .. (token or "")
      elseif token == "&" or token == "\\\\" then
        done, lines = done .. close() .. token .. (token ~= "&" and take("%[%d[%w.]*%]") or ""), lines or top
      elseif INFIXES[name] then
        above = close()
        infix = INFIXES[name]
      elseif name == "bf" then
        text, open = text .. mark("upright=true") .. "\\mathbf{", open + 2
      elseif FONTS[name] or style then
        text, open = text .. (style and mark(style) or "\\math" .. FONTS[name] .. "{"), open + 1
      elseif token == "{" or name == "left" or name == "begin" then
        local full = name == "begin" and FULL_SIZE[token:match("{(%a*)")] and mark("display=true")
        text = text
          .. token
          .. (name == "left" and take("%s*[^\\]") or token:find("alignat") and take("%b{}") or "")
          .. group(full)
      else
        text = text .. (token == '"' and "''" or token)
      end
    end
  end
  return group(nil, true), lines
end

-- The rewritten TeX, with the \label names and the one \tag that were taken out of it.
return function(source)
  local labels, tags = {}, {}
  local tex = source:gsub("\\\\", "\\\\ "):gsub("\\\\ %[", "\\\\[") -- so that no line break looks like the start of a command
  tex = expand((tex:gsub("%f[\\%%]%%[^\n]*", ""))) -- without comments
  tex = tex
    :gsub("\\label%s*{(.-)}", function(name)
      table.insert(labels, name)
      return ""
    end)
    :gsub("\\require%b{}", "")
  for tag in tex:gmatch("\\tag%*?%s*(%b{})") do
    table.insert(tags, tag:sub(2, -2))
  end
  tex = tex:gsub(
    "\\tag%*?%s*(%b{})",
    function(tag) return #tags > 1 and "\\qquad\\text{(" .. tag:sub(2, -2) .. ")}" or "" end
  )
  if tex:find("{eqnarray") then tex = tex:gsub("{eqnarray%*?}", "{aligned}"):gsub("&([^&\n]-)&", "&%1 ") end
  tex = tex
    :gsub("\\(%a+)", function(name) return SYNONYMS[name] and SYNONYMS[name] .. " " end)
    :gsub("\\%a+{equation%*?}", "")
    :gsub("{dcases}", "{cases}")
    :gsub("\\|", "\\Vert ")
    :gsub("\\vphantom%s*%b{}", "")
    :gsub("\\(p?matrix)%s*(%b{})", environment)
    :gsub("\\(cases)%s*(%b{})", environment)
    :gsub("\\xlongequal%s*(%b{})", "\\overset%1{=}")
    :gsub("\\cancelto%s*(%b{})%s*(%b{})", "{\\cancel%2}^%1")
    :gsub("\\fbox%s*(%b{})", "\\boxed{\\text%1}")
    :gsub("\\textcolor%s*(%b{})%s*(%b{})", "{\\color%1%2}")
    :gsub("\\mathbf%f[%A]%s*([%w])", "\\mathbf{%1}")
    :gsub("\\mathbf%s*(%b{})", "{\\bf%1}")
    :gsub("\\(%a+)%*?%s*{(-?[%d.]+)%s*(%a%a)}", space)
    :gsub("\\(%a+)%s*(-?[%d.]+)%s*(%a%a)", space)
    :gsub("\\\\%s*(\\end)", "%1")
    :gsub("\\\\%s*$", "")
  local rewritten, lines = scoped(tex)
  if lines then
    local name = tex:find("&") and not tex:find("\\begin") and "aligned" or "gathered"
    rewritten = scoped(environment(name, "{" .. tex .. "}"))
  end
  return rewritten, labels, #tags == 1 and tags[1], #tags > 1
end
