// The film's title card. A point is a pixel.
#let data = json(bytes(sys.inputs.data))
#let unit = data.height * 1pt / 100
#set page(width: data.width * 1pt, height: data.height * 1pt, margin: 12 * unit, fill: black)
#set text(font: data.fonts, fill: white, size: 3.4 * unit)
#let size = if data.reference.clusters().len() > 15 { 4.5 } else { 9 }
#show regex("[!-~]{30,}"): word => word.text.clusters().join(box())  // so that it can wrap
#align(horizon)[
  #text(fill: silver, tracking: 0.15em, "EXHIBIT")
  #block(above: 4 * unit, below: 7 * unit, text(size * unit, weight: "bold", data.reference))
  #data.lines.join(parbreak())
]
