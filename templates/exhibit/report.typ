// Lays out the elements of report.html, which arrive as JSON, much as report.css does.
#let data = json(bytes(sys.inputs.data))
#let grey = luma(85)
#set document(title: "Exhibit " + data.reference)
#set text(font: data.fonts, size: 8.5pt, lang: "en", ligatures: false, hyphenate: false)
#set par(leading: 0.55em)
#set page(paper: "a4", margin: (x: 16mm, top: 16mm, bottom: 20mm), footer: context text(
  7.5pt,
  grey,
  grid(
    columns: (1fr, auto),
    column-gutter: 2em,
    "Exhibit " + data.reference,
    [Page #counter(page).display("1 of 1", both: true)],
  ),
))

#let elements(node) = node.children.filter(child => child.tag != "")
#let colours = (confirmed: rgb("#14682f"), rejected: rgb("#a51d1d"), disputed: rgb("#8a5a00"))
#let colours = colours + (unsure: colours.rejected)

// A picture fits into `tallest`, so that a sighting or a track keeps to one page.
#let draw(node, tallest: 30mm) = {
  if node.tag == "" { return node.pieces.map(text).join(box()) }
  let (tag, classes) = node
  let tallest = if "frame" in classes { 78mm } else if "strip" in classes { 17mm } else { tallest }
  let each(nodes) = nodes.map(child => draw(child, tallest: tallest))
  let inside() = {
    let nodes = node.children
    if nodes.len() > 1 and elements(node).any(it => it.tag in ("p", "h1", "h2", "dl", "figure", "img")) {
      nodes = elements(node)
    }
    [] + each(nodes).join()
  }
  let colour = classes.find(name => name in colours)
  set text(fill: colours.at(colour)) if colour != none

  if tag == "img" {
    layout(room => {
      let wide = image(node.picture, width: room.width)
      if measure(wide).height > tallest { image(node.picture, height: tallest) } else { wide }
    })
  } else if tag == "h1" {
    heading(text(17pt, inside()))
  } else if tag == "h2" {
    let rule = (bottom: 1.2pt)
    let title = block(width: 100%, stroke: rule, inset: (bottom: 5pt), text(11pt, inside()))
    block(sticky: true, above: 2em, below: 0.9em, heading(level: 2, title))
  } else if tag == "article" {
    pagebreak(weak: true) + inside()
  } else if tag == "header" or "pictures" in classes {
    grid(columns: (1fr, 32mm), gutter: 4mm, ..each(elements(node)))
  } else if "strip" in classes {
    grid(columns: (1fr,) * 9, column-gutter: 1.5mm, row-gutter: 2mm, ..each(elements(node)))
  } else if tag == "dl" {
    grid(columns: (30mm, 1fr), column-gutter: 3mm, row-gutter: 0.75em, ..each(elements(node)))
  } else if tag == "table" {
    let rows = elements(node).map(elements).flatten().map(elements)
    let cell(it) = table.cell(colspan: it.colspan, draw(it))
    let lengthy = range(rows.first().len()).map(at => "name" in rows.at(1, default: rows.first()).at(at).classes)
    table(
      columns: lengthy.map(is-name => if is-name { 1fr } else { auto }),
      stroke: (x, y) => if y > 0 { (top: 0.5pt + luma(200)) },
      inset: (left: 0pt, right: 8pt, y: 4pt),
      table.header(..rows.first().map(cell)),
      ..rows.slice(1).flatten().map(cell),
    )
  } else if tag == "ul" {
    list(..each(elements(node)))
  } else if tag == "br" {
    linebreak()
  } else if tag == "code" {
    text(font: ("DejaVu Sans Mono", ..data.fonts), size: 0.92em, inside())
  } else if tag == "strong" {
    strong(inside())
  } else if tag == "figcaption" {
    block(above: 0.6em, text(7pt, fill: colours.at(str(colour + ""), default: grey), inside()))
  } else if tag in ("dt", "th") or "kind" in classes {
    text(grey, inside())
  } else if "verdict" in classes {
    h(1fr) + inside()
  } else if "warning" in classes {
    block(stroke: (left: 3pt + rgb("#b45309")), inset: (left: 7pt, y: 3pt), strong(inside()))
  } else if tag in ("p", "div", "figure", "section") {
    block(breakable: tag != "figure", spacing: 0.9em, inside())
  } else {
    inside()
  }
}

#draw(data.body)
