// The headlines, and the start of the page.

/** @param {string} name @param {Content} value @param {string} detail */
const headline = (name, value, detail) => el("div", "", el("div", "dim", name), el("strong", "", value), el("div", "dim", detail));

function drawHeadlines() {
  const peak = demand[fullestTile], flops = sum(steps.map(step => step.flops));
  const {uncounted = [], throughput} = report.profile;
  show("machine", [
    `A simulated ${target.name}`, counted(target.ipus, "IPU"), counted(target.replicas, "replica"),
    `${counted(target.tiles, "tile")} of ${size(target.bytesPerTile)}${target.replicas > 1 ? " in each" : ""}`,
  ].join(" · "));
  show("headlines",
    tilesOver > 0
      ? headline("Memory", el("span", "bad", "Does not fit"), `${counted(tilesOver, "tile")} over`)
      : headline("Memory", el("span", "good", "Fits"), `${size(sum(memory.peak))} on all tiles`),
    headline(`Fullest: tile ${fullestTile}`, figure(peak, size), fullness(peak)),
    headline(uncounted.length > 0 ? "Cycles, in doubt" : "Cycles",
      figure(cycles.total, brief), `${duration(cycles.total / target.clockHz)} on the IPU`),
    throughput !== undefined && headline("Samples a second",
      throughput.samplesPerSecond.toLocaleString("en", {maximumFractionDigits: throughput.samplesPerSecond < 100 ? 2 : 0}),
      `${counted(throughput.samples, "sample")} in the latest run`),
    headline("FLOPs", figure(flops, brief), `in ${counted(steps.length, "step")}`),
    headline("Exchanged", figure(report.profile.exchange.bytes, size), "between tiles"));
  show("why", ...(report.causes ?? []).map(cause => el("p", "", cause.sentence)));
  show("uncounted", ...uncounted.map(({source, reason}) => el("p", "", `${shortSource(source)}: ${reason}.`)));
  show("codelets", ...(report.profile.codelets ?? []).map(({name, cycles, flops}) =>
    el("p", "", `The codelet ${name}: cycles ${cycles}, FLOPs ${flops}.`)));
  show("version", report.version);
}

drawHeadlines();
listSource(tallies(steps, step => step.source));
drawMemory();
drawTime();
drawModules();
drawVariables();
part("step-grouping", HTMLSelectElement).onchange = part("step-filter", HTMLInputElement).oninput = drawSteps;
part("variable-filter", HTMLInputElement).oninput = drawVariables;
