-- What pandoc's Word file lacks: our styles, numbered headings, a page size, columns and page numbers.

local M = {}
local W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'

function M.field(code, shown)
  return ('<w:fldSimple w:instr="%s"><w:r><w:t>%s</w:t></w:r></w:fldSimple>'):format(code, shown)
end

function M.section(columns)
  return (
    '<w:sectPr><w:footerReference w:type="default" r:id="footer"/><w:type w:val="continuous"/><w:pgSz w:w="11906" w:h="16838"/>'
    .. '<w:pgMar w:top="1134" w:right="1134" w:bottom="1134" w:left="1134" w:header="567" w:footer="567" w:gutter="0"/>'
    .. '<w:cols w:num="%d" w:space="340"/></w:sectPr>'
  ):format(columns)
end

-- pandoc sets a brace as a limit, which does not stretch. Bytes 1 and 2 stand in for the tags.
local function braces(xml, tag, brace, position)
  local function mend(element)
    local inside = element:sub(2, -2):gsub("%b\1\2", mend)
    local base =
      inside:match("^(<m:e>.*</m:e>)<m:lim><m:r><m:rPr><m:sty[^>]*></m:rPr><m:t>" .. brace .. "</m:t></m:r></m:lim>$")
    local group = '<m:groupChr><m:groupChrPr><m:chr m:val="%s"/><m:pos m:val="%s"/></m:groupChrPr>%s</m:groupChr>'
    return base and group:format(brace, position, base) or ("<%s>%s</%s>"):format(tag, inside, tag)
  end
  return xml:gsub("<" .. tag .. ">", "\1"):gsub("</" .. tag .. ">", "\2"):gsub("%b\1\2", mend)
end

-- A short table stays on one page: each row but the last is kept with the next.
local function unbroken(grid)
  local rows, last = grid:match("^(.*)(<w:tr>.*)$")
  if rows and select(2, rows:gsub("<w:tr>", "")) < 20 then
    return rows:gsub('<w:pStyle w:val="Compact" />', "%0<w:keepNext/>"):gsub("<w:tblHeader[^>]*>", "") .. last
  end
end

function M.mend(written, columns)
  local ours, levels = pandoc.system.read_file("word.xml"), ""
  for level = 1, 3 do
    levels = levels
      .. (
        '<w:lvl w:ilvl="%d"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:pStyle w:val="Heading%d"/><w:suff w:val="space"/>'
        .. '<w:lvlText w:val="%s"/></w:lvl>'
      ):format(level - 1, level, ("%1.%2.%3"):sub(1, 3 * level - 1))
  end
  local function before(pattern, xml)
    return function(text)
      return (text:gsub(pattern, function(found) return xml .. found end, 1))
    end
  end
  local edits = {
    ["word/styles.xml"] = function(text) -- pandoc's colours for code are kept
      return before("</w:styles>", table.concat(pandoc.List(text:gmatch('<w:style [^>]-styleId="%a+Tok".-</w:style>'))))(
        ours
      )
    end,
    ["word/numbering.xml"] = function(text)
      text = before(
        "<w:abstractNum ",
        '<w:abstractNum w:abstractNumId="1"><w:multiLevelType w:val="multilevel"/>' .. levels .. "</w:abstractNum>"
      )(text)
      return before("</w:numbering>", '<w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num>')(text)
    end,
    ["word/document.xml"] = function(text)
      return (
        braces(braces(text, "m:limLow", "⏟", "bot"), "m:limUpp", "⏞", "top")
          :gsub("</w:pPr>%s*<unnumbered/>", '<w:numPr><w:numId w:val="0"/></w:numPr></w:pPr>')
          :gsub("<unnumbered/>", "")
          :gsub("<w:tcPr />", '<w:tcPr><w:vAlign w:val="center"/></w:tcPr>')
          -- LibreOffice fails on a lone bracket, bar, #, _ or &, unless it is text.
          :gsub(
            '<m:r><m:rPr><m:sty m:val="p" /></m:rPr><m:t>([|*()%[%]#_&][%a;]*)</m:t>',
            "<m:r><m:rPr><m:nor/></m:rPr><m:t>%1</m:t>"
          )
          :gsub(
            '<m:e><m:r><m:rPr><m:sty m:val="p" /></m:rPr>(<m:t>[^<%w]+</m:t></m:r></m:e>)',
            "<m:e><m:r><m:rPr><m:nor/></m:rPr>%1"
          )
          :gsub("<w:tbl>.-</w:tbl>", unbroken)
          :gsub("</w:tbl>", '%0<w:p><w:pPr><w:spacing w:line="100" w:lineRule="exact"/></w:pPr></w:p>') -- or two would merge
          :gsub("<wp:inline>", '<wp:inline distL="0" distR="0">')
          :gsub("<w:tblW [^>]*>", '%0<w:jc w:val="center"/>')
          :gsub("<w:sectPr>%s*<w:footnotePr>.-</w:sectPr>", M.section(columns))
      )
    end,
    ["word/_rels/document.xml.rels"] = before(
      "</Relationships>",
      '<Relationship Id="footer" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/footer" Target="footer.xml"/>'
    ),
    ["[Content_Types].xml"] = before(
      "</Types>",
      '<Override PartName="/word/footer.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.footer+xml"/>'
    ),
  }
  local entries = pandoc.zip.Archive(written).entries:map(
    function(entry)
      return edits[entry.path] and pandoc.zip.Entry(entry.path, edits[entry.path](entry:contents())) or entry
    end
  )
  entries:insert(
    pandoc.zip.Entry(
      "word/footer.xml",
      ('<w:ftr %s><w:p><w:pPr><w:pStyle w:val="Footer"/></w:pPr>%s</w:p></w:ftr>'):format(W, M.field("PAGE", 1))
    )
  )
  return pandoc.zip.Archive(entries):bytestring()
end

return M
