// Distances between rows.

const {test} = require("../../../../internal/enginetest/js/cases.js")
const {distance} = require("../../../../internal/enginetest/js/reference.js")

test("l1distance", [[7, 13], [5, 13]], distance(Math.abs, (x) => x), {kinks: true})
test("l1distance", [[3, 5], [4, 5]], distance(Math.abs, (x) => x))
test("l2distance", [[7, 13], [5, 13]], distance((x) => x * x, Math.sqrt))
