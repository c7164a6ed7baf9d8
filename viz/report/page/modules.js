// The tree of scopes, with the forward and the backward steps of each together.

/** @param {Step[]} some @param {number} depth @returns {HTMLElement[]} */
function moduleRows(some, depth) {
  const deeper = some.filter(step => depth < modulesOf(step).length);
  return foldedTallies(deeper, step => modulesOf(step)[depth]).sort((a, b) => b.cycles - a.cycles).map(tally => {
    const cells = [
      el("span", "", tally.name), el("span", "dim", tally.flops > 0 && `${brief(tally.flops)} FLOPs`),
      withBar(percent(tally.cycles, stepCycles), byKind(tally), stepCycles),
    ];
    const isOp = tally.steps.every(step => modulesOf(step).length === depth + 1);
    const row = el(isOp ? "button" : "summary", "module", ...cells);
    row.onclick = () => showChoice(tallyChoice(tally), row);
    if (isOp) return row;
    const scope = el("details", "", row);
    scope.addEventListener("toggle", () => scope.append(...moduleRows(tally.steps, depth + 1)), {once: true});
    return scope;
  });
}

function drawModules() {
  if (!steps.some(step => step.scope)) return;
  show("modules", el("div", "heading", el("h3", "", "Modules")), ...moduleRows(steps, 0));
}
