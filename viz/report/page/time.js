// Where the cycles went: by kind, as a flame chart of scopes and ops, and as a table.

/** @type {Kind[]} */
const kinds = ["compute", "exchange", "sync", "link", "host"];

/** @param {string} name @returns {Tally} */
const emptyTally = name => ({name, steps: [], cycles: 0, flops: 0, bytes: 0});

/** Sums steps by name, in the order in which the names first come.
 * @param {Step[]} some @param {(step: Step) => string} nameOf @param {(step: Step, index: number) => string} [keyOf] */
function tallies(some, nameOf, keyOf = nameOf) {
  /** @type {Map<string, Tally>} */
  const byKey = new Map();
  some.forEach((step, index) => {
    const key = keyOf(step, index), tally = byKey.get(key) ?? emptyTally(nameOf(step));
    byKey.set(key, tally);
    tally.steps.push(step);
    tally.cycles += step.cycles;
    tally.flops += step.flops;
    tally.bytes += step.bytes;
  });
  return byKey;
}

/** @param {Tally} tally @returns {Part[]} */
const byKind = tally => kinds.map(key => ({key, amount: sum(tally.steps.map(step => step.kind === key ? step.cycles : 0))}));

/** @param {Tally} tally @returns {Choice["facts"]} */
function tallyFacts(tally) {
  if (tally.steps.length === 0) return [];
  const [first] = tally.steps, alone = tally.steps.length === 1;
  return [
    ["cycles", `${exact(tally.cycles)} · ${percent(tally.cycles, stepCycles)} · ${duration(tally.cycles / target.clockHz)}`],
    ["spent on", byKind(tally).filter(p => p.amount > 0).map(p => `${p.key} ${percent(p.amount, tally.cycles)}`).join(", ")],
    ["FLOPs", tally.flops > 0 ? exact(tally.flops) : ""],
    ["received", tally.bytes > 0 ? counted(tally.bytes, "byte") : ""],
    alone ? ["ran", `${counted(first.count, "time")}, on ${counted(first.tiles, "tile")}`] : ["steps", exact(tally.steps.length)],
    ["codelets", [...new Set(tally.steps.flatMap(step => step.codelets ?? []))].slice(0, 8).join(", ")],
  ];
}

/** @param {Tally} tally @returns {Choice} */
function tallyChoice(tally) {
  const lines = [...tallies(tally.steps, step => step.source).values()].sort((a, b) => b.cycles - a.cycles);
  const role = (/** @type {Tally} */ line) => lines.length > 1 ? `${percent(line.cycles, tally.cycles)} at` : "made at";
  return {title: tally.name, facts: tallyFacts(tally), sources: lines.map(line => [role(line), line.name])};
}

/** A compute set that the user made goes by its own name, not as "Execute".
 * @param {Step} step */
const opOf = step => step.op === "Execute" && step.name.split("Execute/")[1] || step.op;

/** @param {Step} step */
const modulesOf = step => [...step.scope.split("/").filter(Boolean), opOf(step) || step.name];

/** The frames of the flame chart that a step is in, the outermost first. */
const framesOf = new Map(steps.map(step => [step, [...step.backward ? ["backward"] : [], ...modulesOf(step)]]));

/** @param {string} name */
const familyOf = name => name.replace(/\d+/g, "*");

/** Cuts a family of scopes where their work changes, as :ops does: a block's conv1 and conv2 are not copies.
 * The work of equal modules is in the code that they share, "layer.*", so their own scopes go with that.
 * @param {Tally[]} family */
function equalStretches(family) {
  const shared = family.find(scope => scope.name.endsWith("*"));
  const work = (/** @type {Tally} */ scope) => sum(scope.steps.map(step => step.backward ? 0 : step.flops));
  /** @type {Tally[][]} */
  const stretches = [];
  let previous = -1;
  for (const scope of family) {
    const flops = work(shared && work(scope) === 0 ? shared : scope);
    if (flops !== previous) stretches.push([]);
    stretches[stretches.length - 1].push(scope);
    previous = flops;
  }
  return stretches;
}

/** Like tallies, but scopes that do the same work under names that differ only in numbers are one.
 * @param {Step[]} some @param {(step: Step) => string} nameOf */
function foldedTallies(some, nameOf) {
  return [...tallies(some, step => familyOf(nameOf(step))).values()].flatMap(family => {
    const stretches = equalStretches([...tallies(family.steps, nameOf).values()]);
    return stretches.map(scopes => {
      const copies = scopes.map(scope => scope.name).filter(name => !name.endsWith("*"));
      const names = stretches.length > 1 ? `${copies[0]}…${copies[copies.length - 1]}` : family.name;
      const name = copies.length > 1 ? `${names} ×${copies.length}` : scopes[0].name;
      return [...tallies(scopes.flatMap(scope => scope.steps), () => name).values()][0];
    });
  });
}

/** @param {Tally[]} trail the frames from the whole program to the one that fills the width */
function drawFlame(trail) {
  const top = trail[trail.length - 1], thinnest = 1 / 400;

  /** @param {Tally[]} path @param {Content[]} inside */
  function frame(path, ...inside) {
    const tally = path[path.length - 1];
    const box = button("frame", () => {
      const zooms = tally !== top && (trail.includes(tally) || inside.length > 0);
      if (zooms) drawFlame(path);
      const drawn = part("flame", HTMLElement).querySelectorAll("button");
      showChoice(tallyChoice(tally), zooms ? drawn[path.length - 1] : box);
    }, el("span", "", tally.name), stackedBar(byKind(tally), tally.cycles));
    keyed(path.map(frame => frame.name).join("/"), box);
    box.title = plain(`${tally.name}: ${counted(tally.cycles, "cycle")}, ${percent(tally.cycles, stepCycles)}`);
    return el("div", "", box, el("div", "inside", ...inside));
  }

  /** @param {Tally[]} path @returns {HTMLElement[]} */
  function children(path) {
    const depth = path.length - 1, parent = path[depth];
    const deeper = parent.steps.filter(step => depth < (framesOf.get(step)?.length ?? 0));
    return foldedTallies(deeper, step => framesOf.get(step)?.[depth] ?? "")
      .filter(child => child.cycles > top.cycles * thinnest)
      .map(child => {
        const element = frame([...path, child], ...children([...path, child]));
        element.style.width = `${100 * child.cycles / parent.cycles}%`;
        return element;
      });
  }

  show("flame", ...trail.slice(0, -1).map((_, i) => frame(trail.slice(0, i + 1))), frame(trail, ...children(trail)),
    el("p", "dim", "Width is cycles, summed over all runs. Click a scope to zoom in, and a frame above it to come back."));
}

/** @param {Step} step */
const direction = step => step.backward && step.op !== "backward" ? " (backward)" : "";

/** @type {Record<string, (some: Step[]) => Map<string, Tally>>} */
const groupings = {
  "op and line": some => tallies(some, step => opOf(step) + direction(step), step => `${opOf(step)}${direction(step)} ${step.source}`),
  "op": some => tallies(some, step => opOf(step) + direction(step)),
  "scope": some => tallies(some, step => (step.scope || "no scope") + direction(step)),
  "nothing": some => tallies(some, step => `${step.name}${direction(step)}, ${step.kind}`, (_, index) => String(index)),
};

function drawSteps() {
  const matching = filtered("step-filter", steps, step => `${step.name}${direction(step)}, ${step.kind} ${shortSource(step.source)}`);
  const rows = [...groupings[part("step-grouping", HTMLSelectElement).value](matching).values()].map(tally => {
    const sources = new Set(tally.steps.map(step => step.source));
    return {...tally, where: sources.size > 1 ? counted(sources.size, "line") : shortSource(tally.steps[0].source)};
  });
  const most = largest(rows.map(row => row.cycles));
  show("steps", table({
    name: "steps", rows, sortBy: "cycles", choose: tallyChoice,
    keyOf: row => [row.name, row.where, row.cycles, row.steps.length].join(), // a filter may change what a row sums
    empty: steps.length > 0 ? "Nothing matches the filter." : "The graph has no steps.",
    columns: [
      {title: "name", value: row => row.name},
      {title: "cycles", value: row => row.cycles, cell: row => withBar(figure(row.cycles, brief), byKind(row), most)},
      {title: "share", value: row => row.cycles, cell: row => percent(row.cycles, stepCycles)},
      {title: "FLOPs", value: row => row.flops, cell: row => row.flops > 0 && figure(row.flops, brief)},
      {title: "received", value: row => row.bytes, cell: row => row.bytes > 0 && figure(row.bytes, size)},
      {title: "made at", value: row => row.where},
    ],
  }));
}

function drawTime() {
  const parts = kinds.map(key => ({key, amount: cycles[key]}));
  if (cycles.total > 0) {
    show("kinds", el("div", "gauge", stackedBar(parts, cycles.total)), legend(parts, brief),
      stepCycles > cycles.total && el("p", "dim", `That is the critical path. Steps overlap, and add up to ${counted(stepCycles, "cycle")}.`));
    drawIPUs();
    drawFlame([...tallies(steps, () => "everything").values()]);
  } else {
    show("kinds", el("p", "dim", "Nothing has run."));
  }
  show("step-grouping", ...Object.keys(groupings).map(name => el("option", "", name)));
  drawSteps();
}
