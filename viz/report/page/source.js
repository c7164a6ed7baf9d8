// The side panel: what was clicked, and its line among the other lines that made steps or tensors.

const codeAt = new Map((report.profile.lines ?? []).map(line => [line.source, line.code]));

/** @type {Map<string, HTMLElement>} */
const listedLines = new Map();

/** @param {string} source "file:line" */
function placeOf(source) {
  const colon = source.lastIndexOf(":");
  return {file: source.slice(0, colon), line: Number(source.slice(colon + 1))};
}

/** The source without its folders.
 * @param {string} source */
const shortSource = source => source.replace(/^.*[/\\]/, "");

/** @param {Choice} choice @param {HTMLElement} [clicked] */
function showChoice({title, facts, sources}, clicked) {
  document.querySelectorAll(".chosen, .related").forEach(old => old.classList.remove("chosen", "related"));
  clicked?.classList.add("chosen");
  const known = sources.filter(([, source]) => source);
  show("chosen",
    el("h3", "", title),
    ...known.slice(0, 2).map(([role, source]) => el("div", "quote",
      el("div", "dim", `${role} ${source}`),
      codeAt.has(source) && el("code", "", codeAt.get(source)?.trim() ?? ""))),
    known.length > 2 && el("p", "dim", `and ${counted(known.length - 2, "more line")}, marked below`),
    el("dl", "", ...facts.filter(([, value]) => value).flatMap(([name, value]) => [el("dt", "", name), el("dd", "", value)])));
  known.forEach(([, source], i) => listedLines.get(source)?.classList.add(i === 0 ? "chosen" : "related"));

  const first = listedLines.get(known[0]?.[1]), listing = part("code", HTMLElement);
  if (first && !listing.contains(clicked ?? null)) listing.scrollTop = first.offsetTop - listing.clientHeight / 2;
  if (clicked?.matches(":focus-visible")) clicked.scrollIntoView({block: "nearest"}); // the panel may have grown over it
}

/** @param {Map<string, Tally>} bySource */
function listSource(bySource) {
  const byPlace = new Intl.Collator("en", {numeric: true}).compare;
  const most = largest([...bySource.values()].map(tally => tally.cycles));
  /** @type {Content[]} */
  const rows = [];
  let previous = {file: "", line: 0};
  for (const source of [...codeAt.keys()].sort(byPlace)) {
    const place = placeOf(source), tally = bySource.get(source) ?? emptyTally(source);
    if (place.file !== previous.file) rows.push(el("h4", "", place.file, el("span", "dim", "share of cycles")));
    const share = el("span", "share", tally.cycles > 0 && percent(tally.cycles, stepCycles));
    share.style.setProperty("--share", `${100 * tally.cycles / Math.max(most, 1)}%`);
    const afterGap = place.file === previous.file && place.line > previous.line + 1;
    const row = button(afterGap ? "line after-gap" : "line", () => showChoice(lineChoice(source, tally), row),
      el("span", "dim", String(place.line)), el("code", "", codeAt.get(source) ?? ""), share);
    listedLines.set(source, row);
    rows.push(row);
    previous = place;
  }
  fill(part("code", HTMLElement), rows);
}

/** @param {string} source @param {Tally} tally @returns {Choice} */
function lineChoice(source, tally) {
  const declared = variables.filter(v => v.source === source);
  const held = declared.length > 0 ? `${exact(declared.length)}, of ${counted(sum(declared.map(v => v.bytes)), "byte")}` : "";
  return {title: shortSource(source), sources: [["at", source]], facts: [...tallyFacts(tally), ["variables", held]]};
}
