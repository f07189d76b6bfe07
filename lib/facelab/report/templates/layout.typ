// The look of the PDF.

#let about = json("about.json")
#let (book, two, zh) = (about.layout == "book", about.layout == "two-column", about.language == "zh")
#let (ink, soft, rule, wash) = ("#17548c", "#56606b", "#d9dee4", "#f5f6f8").map(rgb)
#let (paper-height, margin, gutter) = (297mm, 20mm, 6mm)
#let (text-height, text-width) = (paper-height - 2 * margin, 210mm - 2 * margin)
#let column-width = if two { (text-width - gutter) / 2 } else { text-width }
// Chinese has no bold or italic here, so its sans stands in, as is usual. Its quotation marks are wide.
#let fonts(chinese) = (
  if zh { (name: "New Computer Modern", covers: "latin-in-cjk") } else { "New Computer Modern" },
  ..if zh { (chinese,) }, "Libertinus Serif", "STIX Two Math", chinese,
)
#let phrase(english) = about.phrases.at(english, default: english)

#let horizontalrule = line(length: 100%, stroke: 0.5pt + rule)
#let solution = block.with(width: 100%, inset: (left: 9pt, y: 2pt), stroke: (left: 1.5pt + rgb("#7fb69a")))
#let absent = block
#let centred(body) = block(width: 100%, align(center, body))
#let colophon(body) = block(above: 1.2em, text(0.85em, soft, body))
#let numeral(digits) = text(ink, digits) + sym.space.en
#let boxed(body) = context box(stroke: 0.5pt, inset: (x: 0.3em), outset: (y: 0.3em), math.equation(body))
#let references(body) = {
  set text(0.9em)
  set par(hanging-indent: 1.5em, spacing: 0.7em, justify: false)
  body
}

// A little under its size on the screen, and smaller if the page needs that.
#let picture(path, width, alt) = context {
  let tall = measure(image(path, width: width)).height
  let width = width * calc.min(0.85, 0.8 * text-height / tall)
  box(layout(room => image(path, alt: alt, width: calc.min(width, room.width))))
}

#let equation(id, number, body) = block(width: 100%, breakable: false, spacing: 0.9em, layout(room => {
  let tag = if number != none [(#number)] else []
  let (wide, free) = (measure(body).width, room.width - measure(tag).width - 1em.to-absolute())
  let fitting = scale(calc.min(1, free / (wide + 0.1pt)) * 100%, reflow: true, box(width: wide, body))
  let indent = calc.max(0pt, calc.min((room.width - wide) / 2, free - wide))
  [#grid(columns: (indent, 1fr, auto), align: horizon + left, [], fitting, tag)#if id != "" { label(id) }]
}))

// A wide table first gets smaller type, then wraps, and shrinks further only if it still must.
#let fitted(narrowest, body) = layout(room => {
  let unwrapped = 8.5pt * (room.width / measure(text(8.5pt, body)).width) * 0.99
  set text(calc.min(8.5pt, calc.max(unwrapped, 7.5pt), room.width / narrowest), hyphenate: false)
  set par(justify: false, leading: 0.5em)
  let long = measure(body, width: room.width).height > 0.3 * text-height
  align(center, block(stroke: (y: 0.8pt), inset: (y: 1.5pt), breakable: long, body))
})

// A captioned figure or table. It stays where it was written, unless it must span two columns.
#let exhibit(id, is-table, wide, words, body) = {
  let caption = block(sticky: is-table, spacing: 0.7em, inset: (x: if two { 0pt } else { 1.5em }), {
    set text(0.9em)
    align(left, words)
  })
  let whole = align(center, if is-table { caption + body } else { block(body) + caption })
  let placed(..options) = [#block(width: 100%, spacing: 1.1em, ..options, whole)#if id != "" { label(id) }]
  context if is-table and measure(whole, width: if wide { text-width } else { column-width }).height > 0.3 * text-height {
    placed(breakable: true)
  } else if two and wide {
    place(bottom, scope: "parent", float: true, placed(breakable: false))
  } else {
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

#let title-block(title, subtitle, abstract) = {
  set align(center)
  let (gap, scale) = if book { (2.5em, 1.4) } else { (1em, 1) }
  {
    set par(justify: false)
    set text(hyphenate: false)
    let line(size, colour, words) = if words not in ("", none) { block(spacing: 0.8em, text(scale * size, colour, words)) }
    line(10pt, soft, about.course)
    block(spacing: gap, text(scale * 17pt, strong(title)))
    line(12pt, black, subtitle)
    line(11pt, black, about.author)
    for words in about.details { line(9pt, black, words) }
    line(9pt, soft, about.date)
  }
  if abstract != none {
    block(above: 2 * gap, strong(phrase("Abstract")))
    block(width: 86%, align(left, abstract))
  }
}

#let report(title: none, subtitle: none, abstract: none, body) = {
  set document(title: title, author: about.author)
  set page("a4", margin: margin, header: if book { running-head }, numbering: "1", columns: if two { 2 } else { 1 })
  set columns(gutter: gutter)
  set text(if two { 9.5pt } else { 10pt }, font: fonts("Noto Serif SC"), lang: about.language)
  set par(justify: true, leading: if zh { 0.75em } else { 0.56em }, spacing: if zh { 1.1em } else { 0.9em })
  set smartquote(enabled: false)
  set list(indent: 0.8em)
  set enum(indent: 0.8em)
  show link: set text(ink)
  show strong: set text(font: fonts("Noto Sans SC"))
  show emph: set text(font: fonts("Noto Sans SC"))
  show math.equation: set text(font: ("New Computer Modern Math", "STIX Two Math", "Noto Serif SC"))
  show quote.where(block: true): set block(spacing: 1em)
  show quote.where(block: true): it => block(inset: (left: 9pt, y: 2pt), stroke: (left: 1.5pt + rule), it.body)
  // A path or a hash may break anywhere, rather than run off the page.
  let breakable(word) = word.text.clusters().join(box())
  show regex("[!-~]{40,}"): breakable

  show heading: set par(justify: false)
  show heading: set text(font: fonts("Noto Sans SC"), hyphenate: false)
  show heading: set block(above: 1.5em, below: 0.8em)
  show heading.where(level: 1): set text(if book { 18pt } else { 12pt })
  show heading.where(level: 2): set text(if book { 12pt } else { 10.5pt })

  set table(stroke: none, inset: (x: 0.5em, y: 0.32em))
  set table.hline(stroke: 0.4pt)
  show table: set align(left)

  show raw: set text(font: ("DejaVu Sans Mono", "STIX Two Math", "Noto Sans SC"))
  show raw.where(block: false): set text(1.08em)
  show raw.where(block: true): it => {
    set text(if two { 6.3pt } else { 7.3pt }) // over 100 characters across the page
    set par(justify: false, leading: 0.52em)
    show regex("[.,(]"): mark => mark + box() // a chain of calls has no space to break at
    let look = if it.lang == "printed" {
      (inset: (x: 6pt, y: 2pt), stroke: (left: 1pt + rule))
    } else {
      (inset: 5pt, fill: wash, radius: 2pt)
    }
    // A page may end at a blank line, or anywhere in a long run that has none.
    let runs = it.lines.map(line => if line.text == "" { none } else { line }).split(none)
    block(width: 100%, spacing: 8pt, ..look, for run in runs.filter(run => run != ()) {
      block(spacing: 1.3em, breakable: run.len() > 10 or run.any(line => line.text.len() > 200), run.join(linebreak()))
    })
  }

  if book {
    page(numbering: none, v(1fr) + title-block(title, subtitle, abstract) + v(2fr))
    show outline.entry.where(level: 1): set block(above: 1em)
    show outline.entry.where(level: 1): set text(weight: "bold")
    show outline.entry.where(level: 1): set outline.entry(fill: none)
    show link: set text(black)
    page(columns: 2, outline(title: phrase("Contents"), depth: 2, indent: 1em))
  } else {
    place(top + center, scope: "parent", float: true, clearance: 1.6em, title-block(title, subtitle, abstract))
  }
  body
}
