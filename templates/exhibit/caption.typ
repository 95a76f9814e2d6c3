// What does not change in the band below the film's picture. A point is a pixel.
#let data = json(bytes(sys.inputs.data))
#let (width, height) = (data.width * 1pt, data.height * 1pt)
#set page(width: width, height: height, margin: 0pt, fill: luma(28))
#set text(font: data.fonts, fill: white, top-edge: "baseline")
#let room = 0.6 * width
#place(dx: 0.02 * width, dy: 0.46 * height, context {
  let camera = text(0.3 * height, data.camera.replace(regex("\s+"), " "))
  let natural = measure(camera).width
  let fit = calc.min(1, room / calc.max(natural, 1pt))
  scale(fit * 100%, origin: top + left, box(width: natural + 1pt, camera))
})
#place(dx: 0.02 * width, dy: 0.82 * height, text(0.24 * height, fill: silver, data.what))
