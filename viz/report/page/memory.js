// The tiles as a grid, what the chosen one holds, and the variables.

const categories = /** @type {Category[]} */ (Object.keys(memory.categories));
/** Each tile's peak, or its bytes with gaps if it is only those that do not fit. */
const demand = memory.peak.map((peak, tile) => {
  const withGaps = memory.allocated?.[tile] ?? peak;
  return peak <= target.bytesPerTile && withGaps > target.bytesPerTile ? withGaps : peak;
});
const ranked = largest(memory.peak) > target.bytesPerTile ? memory.peak : demand;
const fullestTile = ranked.indexOf(largest(ranked));
const tilesOver = demand.filter(bytes => bytes > target.bytesPerTile).length;
const ipusInReplica = Math.ceil(target.tiles / target.tilesPerIpu);
const tilesAcross = target.tilesPerIpu > 256 ? 64 : target.tilesPerIpu > 32 ? 32 : 16;
const tileCells = memory.peak.map(() => el("i", ""));
let chosenTile = fullestTile;

/** @param {number} tile */
const tileName = tile => `Tile ${tile}` + (ipusInReplica > 1 ? ` (IPU ${Math.floor(tile / target.tilesPerIpu)})` : "");

/** @param {number} bytes */
function fullness(bytes) {
  const capacity = target.bytesPerTile;
  return `${bytes > capacity ? `${size(bytes - capacity)} over` : `${percent(bytes, capacity)} of`} ${size(capacity)}`;
}

/** Tiles that overflow are red, and have a scale of their own, so that they do not flatten the others'.
 * @param {number[]} bytes by tile */
function shadeTiles(bytes) {
  const isOver = (/** @type {number} */ tile) => bytes === demand && bytes[tile] > target.bytesPerTile;
  const scales = [false, true].map(over => {
    const tiles = [...bytes.keys()].filter(tile => bytes[tile] > 0 && isOver(tile) === over);
    return {ramp: over ? "over" : "held", tiles, least: over ? target.bytesPerTile : 0, most: largest(tiles.map(tile => bytes[tile]))};
  });
  tileCells.forEach((cell, tile) => {
    cell.style.background = "";
    cell.title = `${tileName(tile)}: ${size(bytes[tile])}`;
  });
  for (const {ramp, tiles, least, most} of scales) {
    for (const tile of tiles) {
      const level = 100 * (bytes[tile] - least) / (most - least);
      tileCells[tile].style.background = `color-mix(in oklab, var(--${ramp}-most) ${level.toFixed(0)}%, var(--${ramp}-least))`;
    }
  }
  show("shades", bytes.includes(0) && el("span", "", swatch("var(--empty)"), "none"),
    ...scales.filter(scale => scale.tiles.length > 0).map(({ramp, tiles, least, most}) => el("span", "",
      `${size(least)} `, el("i", `ramp ${ramp}`), size(most),
      el("span", "dim", ` on ${counted(tiles.length, "tile")}${ramp === "over" ? ", over capacity" : ""}`))));
}

/** @param {number} tile */
function showTile(tile) {
  if (!(tile in tileCells)) return;
  tileCells[chosenTile].className = "";
  tileCells[chosenTile = tile].className = "current";
  const number = part("tile-number", HTMLInputElement);
  if (number.valueAsNumber !== tile) number.valueAsNumber = tile;

  const peak = memory.peak[tile], over = peak > target.bytesPerTile;
  const parts = categories.map(key => ({key, amount: memory.categories[key][tile]}));
  const gauge = el("div", over ? "gauge over" : "gauge", stackedBar(parts, Math.max(peak, target.bytesPerTile)));
  gauge.style.setProperty("--capacity", `${100 * target.bytesPerTile / peak}%`);
  show("tile",
    el("div", "heading", el("h3", "", tileName(tile), tile === fullestTile && el("span", "dim", ", the fullest")),
      el("span", "", `${counted(peak, "byte")} · `, el("span", over ? "bad" : "", fullness(peak)),
        demand[tile] > peak && el("span", "bad", `, but ${size(demand[tile])} with gaps`))),
    gauge, legend(parts, size),
    ...report.tiles ? holdings(report.tiles, tile) : [el("p", "dim", "A saved profile does not list each tile's tensors. Make the report from the script to see them.")]);
  showChoice(tileChoice());
}

/** The lines to blame for the chosen tile's peak, as :why has them.
 * @returns {Choice} */
function tileChoice() {
  const causes = chosenTile === fullestTile ? report.causes ?? [] : [];
  /** @type {Map<string, number>} */
  const bytesByLine = new Map();
  for (const [tensor, , bytes] of report.tiles?.tiles[chosenTile].held ?? []) {
    const source = report.tiles?.tensors[tensor].source ?? "";
    bytesByLine.set(source, (bytesByLine.get(source) ?? 0) + bytes);
  }
  /** @type {Choice["sources"]} */
  const sources = causes.map(cause => ["layout chosen at", cause.source]);
  for (const [source, bytes] of [...bytesByLine].sort((a, b) => b[1] - a[1]).slice(0, 3)) sources.push([`${size(bytes)} made at`, source]);
  return {title: `${tileName(chosenTile)} at its peak`, sources, facts: [["holds", `${size(memory.peak[chosenTile])} · ${fullness(memory.peak[chosenTile])}`]]};
}

/** @param {Tiles} all @param {number} tile @returns {Content[]} */
function holdings(all, tile) {
  const {peak, held, rest} = all.tiles[tile], {step, source} = all.peaks[peak];
  const rows = held.map(([tensor, count, bytes]) => ({...all.tensors[tensor], tensor, count, bytes}));
  const peakStep = button("link", () => showChoice({title: step, facts: [], sources: [["made at", source]]}), step);
  return [
    step !== "" && el("p", "dim", "The peak falls in ", peakStep, "."),
    table({
      name: "tile", rows, keyOf: h => String(h.tensor), sortBy: "bytes here", empty: "No tensor lies on this tile.",
      columns: [
        {title: "tensor", value: h => h.name, cell: h => [swatch(`var(--${h.category})`), h.name, h.count > 1 && el("span", "dim", ` ×${exact(h.count)}`)]},
        {title: "bytes here", value: h => h.bytes, cell: h => withBar(figure(h.bytes, size), [{key: h.category, amount: h.bytes}], rows[0].bytes)},
        {title: "layout", value: h => h.layout},
        {title: "made at", value: h => shortSource(h.source)},
      ],
      choose: h => ({
        title: h.name, sources: tensorSources(h),
        facts: [["type", h.type], ["tensors", h.count > 1 ? exact(h.count) : ""], [`on tile ${tile}`, counted(h.bytes, "byte")], ["among", h.category], ["layout", h.layout]],
      }),
    }),
    rest[0] > 0 && el("p", "dim", `Not listed: ${counted(rest[0], "smaller tensor")}, with ${size(rest[1])}.`),
  ];
}

/** @param {{source: string, layoutSource: string}} tensor @returns {Choice["sources"]} */
const tensorSources = ({source, layoutSource}) => [["made at", source], ["layout chosen at", layoutSource === source ? "" : layoutSource]];

function drawMemory() {
  const chips = part("chips", HTMLElement), shade = part("shade", HTMLSelectElement), number = part("tile-number", HTMLInputElement);
  chips.style.setProperty("--across", String(tilesAcross));
  chips.classList.toggle("several", ipusInReplica > 1);
  chips.classList.toggle("numbered", tilesAcross === 16);
  for (let ipu = 0; ipu < ipusInReplica; ipu++) {
    const cells = tileCells.slice(ipu * target.tilesPerIpu, (ipu + 1) * target.tilesPerIpu);
    chips.append(el("div", "", ipusInReplica > 1 && el("div", "dim", `IPU ${ipu}`), el("div", "chip", ...cells)));
  }
  tileCells.forEach((cell, tile) => {
    cell.dataset.tile = String(tile);
    cell.onclick = () => showTile(tile);
  });
  chips.onkeydown = event => {
    const move = {ArrowLeft: -1, ArrowRight: 1, ArrowUp: -tilesAcross, ArrowDown: tilesAcross}[event.key];
    if (!move) return;
    event.preventDefault();
    showTile(chosenTile + move);
  };
  number.max = String(target.tiles - 1);
  number.oninput = () => showTile(number.valueAsNumber);
  number.onblur = () => { number.valueAsNumber = chosenTile; };

  const shadings = Object.entries({peak: demand, alwaysLive: memory.alwaysLive, ...memory.categories});
  fill(shade, shadings.map(([key]) => el("option", "", spaced(key))));
  shade.onchange = () => shadeTiles(shadings[shade.selectedIndex][1]);
  shadeTiles(demand);
  showTile(fullestTile);
}

function drawVariables() {
  const most = largest(variables.map(v => v.bytes));
  const spec = (/** @type {Variable} */ v) => `${v.dtype} [${(v.shape ?? []).join(", ")}]`;
  show("variables", table({
    name: "variables", sortBy: "bytes", keyOf: v => `${v.name} ${v.source}`,
    rows: filtered("variable-filter", variables, v => `${v.name} ${spec(v)} ${v.layout} ${shortSource(v.source)}`),
    empty: variables.length > 0 ? "Nothing matches the filter." : "The graph has no variables.",
    columns: [
      {title: "name", value: v => v.name},
      {title: "type", value: spec},
      {title: "bytes", value: v => v.bytes, cell: v => withBar(figure(v.bytes, size), [{key: "variables", amount: v.bytes}], most)},
      {title: "tiles", value: v => v.tiles, cell: v => exact(v.tiles)},
      {title: "layout", value: v => v.layout || "none yet"},
      {title: "made at", value: v => shortSource(v.source)},
    ],
    choose: v => ({
      title: v.name, sources: tensorSources(v),
      facts: [["type", spec(v)], ["bytes", exact(v.bytes)], ["tiles", exact(v.tiles)], ["layout", v.layout]],
    }),
  }));
}
