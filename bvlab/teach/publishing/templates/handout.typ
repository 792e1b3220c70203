#let (deep, quiet, rule) = (rgb("#0d2f4f"), luma(90), luma(200))

#let handout(name, title, course, body) = {
  set document(title: name)
  set page(paper: "a4", margin: (x: 20mm, y: 18mm), footer: context {
    text(9pt, quiet)[#name #h(1fr) #counter(page).display("1 / 1", both: true)]
  })
  set text(font: ("Libertinus Serif", "New Computer Modern Math"), size: 11.5pt, lang: "en")
  set par(spacing: 1em)
  set table(stroke: (_, y) => (bottom: if y == 0 { 0.8pt } else { 0.4pt + rule }), align: left)
  show table: it => {
    show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds")
    it
  }
  show raw.where(block: true): set text(8.5pt)
  show heading: set text(13pt, deep)
  show heading: set block(above: 1.4em, below: 0.8em)
  show raw.where(block: true): block.with(width: 100%, inset: 7pt, radius: 3pt, fill: luma(245))
  block(below: 1.2em, text(22pt, deep, weight: "bold", title))
  if course != "" { block(below: 1.2em, text(quiet, course)) }
  body
}

// A slide stays on one page, unless it is longer than a page.
#let slide(number, title, body) = layout(room => {
  let whole = {
    line(length: 100%, stroke: 0.4pt + rule)
    v(0.8em, weak: true)
    heading[#title #h(1fr) #text(9pt, quiet, weight: "regular")[slide~#number]]
    body
  }
  block(width: 100%, breakable: measure(whole, width: room.width).height > 24cm, whole)
  v(1.2em)
})

#let item(level, marker, body) = pad(left: (level - 1) * 1.5em, grid(columns: (1.5em, 1fr), marker, body))
#let answer(number, body) = block(above: 1.2em, breakable: false, {
  grid(columns: (4.5em, 1fr), text(quiet)[Slide #number], body)
})
#let caption(body) = align(center, text(10pt, quiet, body))
#let picture(path, alt, aspect) = align(center, image(path, alt: alt, width: calc.min(15cm, 6cm * aspect)))

// Centres a formula or a table, and shrinks one that cannot wrap to the page.
#let fitted(body) = layout(room => {
  let wraps = body.func() == table and body.columns.len() <= 5
  let ratio = room.width / measure(body).width
  align(center, if wraps or ratio >= 1 { body } else {
    scale(ratio * 100%, reflow: true, box(width: measure(body).width, body))
  })
})

