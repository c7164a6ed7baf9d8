// The benchmarks' codelets. node runs this file too.

const waves = (n) => Float32Array.from({length: n}, (_, i) => Math.sin(i))

const stencil = {
  params: {side: 100, rate: 0.1},
  fields: (side = 100) => ({grid: waves((side + 2) ** 2), next: new Float32Array(side ** 2)}),
  codelet: {
    fields: {grid: "input", next: "output"},
    compute({grid, next}, {side, rate}) {
      const wide = side + 2
      for (let r = 0; r < side; r++) for (let c = 0; c < side; c++) {
        const at = (r + 1) * wide + c + 1
        const edges = grid[at - 1] + grid[at + 1] + grid[at - wide] + grid[at + wide]
        const corners = grid[at - wide - 1] + grid[at - wide + 1] + grid[at + wide - 1] + grid[at + wide + 1]
        next[r * side + c] = grid[at] + rate * (4 * edges + corners - 20 * grid[at])
      }
    },
  },
}

const nBody = {
  params: {softening: 0.01},
  fields: (bodies = 128) => ({all: waves(3 * bodies), pull: new Float32Array(3 * bodies)}),
  codelet: {
    fields: {all: "input", pull: "output"},
    compute({all, pull}, {softening}) {
      for (let i = 0; i < all.length; i += 3) {
        let ax = 0, ay = 0, az = 0
        for (let j = 0; j < all.length; j += 3) {
          const dx = all[j] - all[i], dy = all[j + 1] - all[i + 1], dz = all[j + 2] - all[i + 2]
          const square = dx * dx + dy * dy + dz * dz + softening
          const strength = 1 / (square * Math.sqrt(square))
          ax += strength * dx; ay += strength * dy; az += strength * dz
        }
        pull[i] = ax; pull[i + 1] = ay; pull[i + 2] = az
      }
    },
  },
}

function mix(h) {
  h = Math.imul(h ^ (h >>> 16), 0x85ebca6b)
  h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35)
  return (h ^ (h >>> 16)) >>> 0
}

const hash = {
  params: {rounds: 8},
  fields: (n = 4096) => ({keys: Uint32Array.from({length: n}, (_, i) => i * 7919), hashes: new Uint32Array(n)}),
  codelet: {
    fields: {keys: "input", hashes: "output"},
    compute({keys, hashes}, {rounds}) {
      for (let i = 0; i < keys.length; i++) {
        let h = keys[i]
        for (let round = 0; round < rounds; round++) h = mix(h + round)
        hashes[i] = h
      }
    },
  },
}

function bestNanoseconds({codelet, fields, params}) {
  const arrays = fields()
  let best = Infinity
  for (let turn = 0; turn < 2000; turn++) {
    const start = performance.now()
    codelet.compute(arrays, params)
    best = Math.min(best, performance.now() - start)
  }
  return 1e6 * best
}
