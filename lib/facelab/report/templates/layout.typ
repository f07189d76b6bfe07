// The look of the PDF.

#let about = json("about.json")
#let floating = json(bytes(sys.inputs.floating))
#let (accent, soft, rule, wash) = ("#17548c", "#56606b", "#d9dee4", "#f5f6f8").map(rgb)
#let (paper-height, margin) = (297mm, 24mm)
#let text-height = paper-height - 2 * margin
#let fallbacks = ("Libertinus Serif", "STIX Two Math", "Noto Serif SC")

#let horizontalrule = line(length: 100%, stroke: 0.5pt + rule)
#let solution = block.with(width: 100%, inset: (left: 9pt, y: 2pt), stroke: (left: 1.5pt + rgb("#7fb69a")))

// At its natural width, unless the page is too small for that.
#let picture(path, width, alt) = box(layout(room => {
  let tall = measure(image(path, width: width)).height
  image(path, alt: alt, width: width * calc.min(1, room.width / width, 0.8 * text-height / tall))
}))

#let equation(number, body) = block(width: 100%, breakable: false, spacing: 1em, layout(room => {
  let tag = [(#number)]
  let (wide, free) = (measure(body).width, room.width - measure(tag).width - 1em.to-absolute())
  let fitting = scale(calc.min(1, free / (wide + 0.1pt)) * 100%, reflow: true, box(width: wide, body))
  let indent = calc.max(0pt, calc.min((room.width - wide) / 2, free - wide))
  [#grid(columns: (indent, 1fr, auto), align: horizon + left, [], fitting, tag)#label("equation-" + number)]
}))

// A wide table first gets smaller type, then wraps, and shrinks further only if it still must.
#let fitted(narrowest, body) = layout(room => {
  let unwrapped = 9pt * (room.width / measure(text(9pt, body)).width) * 0.99
  set text(calc.min(9pt, calc.max(unwrapped, 8pt), room.width / narrowest), hyphenate: false)
  set par(justify: false, leading: 0.5em)
  align(center, block(stroke: (y: 0.8pt), inset: (y: 1.5pt), body))
})

// A numbered figure or table. pdf.py floats those that report a hole above them.
#let exhibit(kind, number, words, body) = {
  let name = lower(kind) + "-" + number
  let caption = block(sticky: kind == "Table", spacing: 0.8em, inset: (x: 1.5em), {
    set text(9.5pt)
    align(left)[*#kind #number.* #words]
  })
  let whole = align(center, if kind == "Table" { caption + body } else { block(body) + caption })
  let placed(..options) = [#block(width: 100%, spacing: 1.5em, ..options, whole)#label(name)]
  place.flush() // never overtake an earlier one
  context if measure(whole, width: page.width - 2 * margin).height > 0.55 * text-height and kind == "Table" {
    placed(breakable: true)
  } else if name in floating {
    place(top, float: true, clearance: 1.8em, placed(breakable: false))
  } else {
    block(height: 0pt, spacing: 0pt, context {
      let (before, after) = (here().position(), locate(label(name)).position())
      if after.page > before.page and paper-height - margin - before.y > 0.1 * text-height {
        [#metadata((number.split(".").first(), name))<hole>]
      }
    })
    placed(breakable: false)
  }
}

#let running-head = context {
  let chapters = query(heading.where(level: 1, outlined: true))
  let begun = chapters.filter(chapter => chapter.location().page() <= here().page())
  if begun != () and begun.last().location().page() < here().page() {
    align(right, text(9pt, soft, emph(begun.last().body)))
  }
}

#let report(abstract: none, body) = {
  set document(title: about.title, author: about.author)
  set page("a4", margin: margin, header: running-head, numbering: "1")
  set text(10.5pt, font: ("New Computer Modern", ..fallbacks), lang: "en")
  set par(justify: true, leading: 0.62em, spacing: 1em)
  set smartquote(enabled: false)
  set list(indent: 0.8em)
  set enum(indent: 0.8em)
  show link: set text(accent)
  show math.equation: set text(font: ("New Computer Modern Math", ..fallbacks))
  show quote.where(block: true): it => block(inset: (left: 9pt, y: 2pt), stroke: (left: 1.5pt + rule), it.body)
  // A path or a hash may break anywhere, rather than run off the page.
  show regex("[!-~]{60,}"): word => word.text.clusters().join(h(0pt))

  set heading(numbering: "1.1")
  show heading: set par(justify: false)
  show heading: set text(hyphenate: false)
  show heading: it => block(above: 1.7em, below: 0.9em, sticky: true, {
    if it.numbering != none { text(accent, counter(heading).display()) + h(0.7em) }
    it.body
  })
  show heading.where(level: 1): set text(19pt)
  show heading.where(level: 2): set text(13pt)

  set table(stroke: none, inset: (x: 0.5em, y: 0.36em))
  set table.hline(stroke: 0.4pt)
  show table: set align(left)

  show raw: set text(font: ("DejaVu Sans Mono", ..fallbacks))
  show raw.where(block: false): set text(1.08em)
  show raw.where(block: true): it => {
    set text(7.35pt) // 100 characters a line
    set par(justify: false, leading: 0.6em)
    let look = if it.lang == "printed" {
      (inset: (x: 6pt, y: 2pt), stroke: (left: 1pt + rule))
    } else {
      (inset: 6pt, fill: wash, radius: 2pt)
    }
    // A page may end at a blank line, or anywhere in a long run that has none.
    let runs = it.lines.map(line => if line.text == "" { none } else { line }).split(none)
    block(width: 100%, spacing: 10pt, ..look, for run in runs.filter(run => run != ()) {
      block(spacing: 1.7em, breakable: run.len() > 16, run.join(linebreak()))
    })
  }

  page(numbering: none, {
    set align(center)
    v(1fr)
    {
      set par(justify: false)
      set text(hyphenate: false)
      block(below: 2em, text(13pt, soft, about.course))
      block(below: 3em, text(25pt, weight: "bold", about.title))
      block(text(14pt, about.author))
      block(text(11pt, soft, about.date))
    }
    if abstract != none {
      v(5em)
      strong[Abstract]
      block(width: 86%, align(left, abstract))
    }
    v(2fr)
  })
  {
    show outline.entry.where(level: 1): set block(above: 1.1em)
    show outline.entry.where(level: 1): set text(weight: "bold")
    show outline.entry.where(level: 1): set outline.entry(fill: none)
    show link: set text(black)
    outline(depth: 2)
  }
  show heading.where(level: 1): it => pagebreak(weak: true) + it
  body
}
