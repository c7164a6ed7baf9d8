// A fluid is pushed along a channel, by the lattice-Boltzmann method. Each cell holds how much fluid moves in each of
// nine directions. The steady flow is known exactly, a parabola, which makes a good check.

const [HEIGHT, WIDTH, STEPS, FORCE] = [16, 12, 2000, 1e-4]
const TAU = 0.5 + Math.sqrt(3) / 4 // with this relaxation time, a wall lies exactly half a cell away

const DIRECTIONS = [[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, -1], [1, -1], [-1, 1]]
const OPPOSITE = [0, 2, 1, 4, 3, 6, 5, 8, 7]
const WEIGHTS = DIRECTIONS.map(([x, y]) => [4 / 9, 1 / 9, 1 / 36][x * x + y * y])

// Each tile owns a band of rows. The channel's ends are joined, and past its edges the halo of `open` is 0: a wall.
const grid = (name, shape, init) => fr.variable(name, {shape, init, requiresGrad: false})
const atRest = Array(HEIGHT).fill(Array(WIDTH).fill(WEIGHTS))
const [even, odd] = ["even", "odd"].map((name) => grid(name, [HEIGHT, WIDTH, 9], atRest))
const open = grid("open", [HEIGHT], 1)
fr.mapping.setDefault(fr.mapping.blocks([Math.min(8, fr.target.tiles)]), [even, odd, open])

const Flow = ipu.codelet("Flow", {
  fields: {from: "input", open: "input", to: "output"},
  multi: true, // the tile's six workers share its columns
  compute({from, open, to}, params, {shapes, worker, workers}) {
    const [rows] = shapes.to, arrived = new Float64Array(9)
    for (let row = 0; row < rows; row++) for (let column = worker; column < WIDTH; column += workers) {
      // Fluid arrives from each neighbour, or bounces back from a wall. In a field with a halo, this row is row + 1.
      let density = 0, u = 0, v = 0
      for (let k = 0; k < 9; k++) {
        const [x, y] = DIRECTIONS[k]
        const source = column - x < 0 ? WIDTH - 1 : column - x === WIDTH ? 0 : column - x
        arrived[k] = open[row + 1 - y]
          ? from[((row + 1 - y) * WIDTH + source) * 9 + k]
          : from[((row + 1) * WIDTH + column) * 9 + OPPOSITE[k]]
        density += arrived[k]
        u += x * arrived[k]
        v += y * arrived[k]
      }
      u /= density
      v /= density
      // Collisions bring it nearer to equilibrium, and the force pushes it along.
      for (let k = 0; k < 9; k++) {
        const [x, y] = DIRECTIONS[k], along = 3 * (x * u + y * v), share = WEIGHTS[k] * density
        const equilibrium = share * (1 + along + along * along / 2 - 1.5 * (u * u + v * v))
        to[(row * WIDTH + column) * 9 + k] = arrived[k] + (equilibrium - arrived[k]) / TAU + 3 * share * x * FORCE
      }
    }
  },
})

const step = (from, to) => fr.tileMap(Flow, {from, open, to}, {halo: {from: [1, 0, 0], open: 1}})
fr.forN(STEPS / 2, () => { step(even, odd); step(odd, even) })

// The speed is taken half-way through a step's push.
const momentum = (even * fr.constant(DIRECTIONS.map(([x]) => x), "float32")).sum([2])
const speeds = (momentum / even.sum([2]) - FORCE / 2).mean([1]).toArray()
const viscosity = (TAU - 0.5) / 3
const exact = speeds.map((_, row) => FORCE / (2 * viscosity) * (row + 0.5) * (HEIGHT - row - 0.5))
const error = Math.max(...speeds.map((speed, row) => Math.abs(speed / exact[row] - 1)))
if (!(error < 1e-3)) throw new Error(`the flow is off by ${error} of its speed`)

for (const speed of speeds.slice(0, HEIGHT / 2)) console.log(speed.toFixed(4), "█".repeat(Math.round(2000 * speed)))
console.log(`from the wall to the middle; every row is within 0.1% of the exact parabola`)
fr.command(":ops Flow")
