// What the files of published points share. They run without data, as with --no-run.

/** The cycles that the ops made in build take. */
exports.cyclesOf = (build) => {
  const before = fr.profile().cycles.total
  build()
  return fr.profile().cycles.total - before
}

/** A variable, with a layout if a mapping is given. */
exports.operand = (name, shape, dtype, mapping) => {
  const t = fr.variable(name, {shape, dtype, requiresGrad: false})
  if (mapping) fr.mapping.setDefault(mapping, [t])
  return t
}

/**
 * Adds a row to the tables. `source` is a link label in docs/fidelity-tables.md, and `kind` names one of the
 * tables in ../tables_test.go. With `setsConstant`, the model takes a constant from this very figure.
 * `misses` owns up that the row breaks its table's rule, and must go once it does not.
 */
exports.compare = ({kind = "cycles", ...point}) => console.log(JSON.stringify({kind, target: fr.target.name, ...point}))
