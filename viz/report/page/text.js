// Numbers as the terminal's views write them, and the elements that every part of the page is made of.

/** @param {number} n */
const exact = n => n.toLocaleString("en-US");

/** @param {number} n @param {string} noun */
const counted = (n, noun) => `${exact(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number[]} numbers */
const sum = numbers => numbers.reduce((a, b) => a + b, 0);

/** @param {number[]} numbers */
const largest = numbers => numbers.reduce((a, b) => Math.max(a, b), 0);

/** Three digits, in the largest unit that leaves a whole part.
 * @param {number} n @param {number} base @param {string[]} units */
function scaled(n, base, units) {
  let unit = 0;
  for (; Math.round(n) >= base && unit < units.length - 1; unit++) n /= base;
  return n.toFixed(n < 9.995 ? 2 : n < 99.95 ? 1 : 0) + units[unit];
}

/** @param {number} bytes */
const size = bytes => bytes < 1024 ? `${bytes} B` : scaled(bytes, 1024, [" B", " KiB", " MiB", " GiB", " TiB", " PiB"]);

/** @param {number} n */
const brief = n => n < 100_000 ? exact(n) : scaled(n, 1000, ["", "k", "M", "G", "T", "P", "E"]);

/** @param {number} seconds */
const duration = seconds => scaled(seconds * 1e9, 1000, [" ns", " µs", " ms", " s"]);

/** It never rounds a part to nothing or to the whole.
 * @param {number} part @param {number} whole */
function percent(part, whole) {
  const share = whole > 0 ? 100 * part / whole : 0;
  if (share === 0) return "0%";
  if (share < 0.1) return "<0.1%";
  if (share < 9.95) return `${share.toFixed(1)}%`;
  if (part !== whole && Math.round(share) === 100) return part < whole ? ">99%" : ">100%";
  return `${exact(Math.round(share))}%`;
}

/** "vertexState" as "vertex state".
 * @param {string} key */
const spaced = key => key.replace(/[A-Z]/g, letter => " " + letter.toLowerCase());

/** Spells out the characters that are invisible, or that reorder text.
 * @param {string} text */
const plain = text => text.replace(/[^\P{Cc}\t]|\p{Bidi_Control}/gu, c => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));

/** The only way for text into the page, so none is ever read as HTML.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {Content[]} contents */
function el(tag, className, ...contents) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  fill(element, contents);
  return element;
}

/** @param {Element} element @param {Content[]} contents */
function fill(element, contents) {
  element.replaceChildren();
  for (const content of contents) if (content) element.append(typeof content === "string" ? plain(content) : content);
}

/** @template {HTMLElement} E
 * @param {string} id @param {new () => E} type */
function part(id, type) {
  const element = document.getElementById(id);
  if (element instanceof type) return element;
  throw new Error(`the page has no ${id}`);
}

/** @param {string} id @param {Content[]} contents */
const show = (id, ...contents) => redraw(part(id, HTMLElement), contents);

/** Names an element, so that the one which takes its place in a redraw takes over its focus and its mark.
 * @template {HTMLElement} E
 * @param {string} key @param {E} element */
function keyed(key, element) {
  element.dataset.key = key;
  return element;
}

/** @param {HTMLElement} box @param {Content[]} contents */
function redraw(box, contents) {
  const focused = box.querySelector(":focus"), chosen = box.querySelector(".chosen");
  fill(box, contents);
  const successor = (/** @type {Element | null} */ old) => old instanceof HTMLElement && old.dataset.key
    ? /** @type {HTMLElement | null} */ (box.querySelector(`[data-key="${CSS.escape(old.dataset.key)}"]`)) : null;
  successor(focused)?.focus({preventScroll: true});
  successor(chosen)?.classList.add("chosen");
  if (chosen && !successor(chosen)) showChoice(tileChoice());
}

/** The items whose text has every word in a filter's box.
 * @template Item
 * @param {string} id @param {Item[]} items @param {(item: Item) => string} textOf */
function filtered(id, items, textOf) {
  const words = part(id, HTMLInputElement).value.toLowerCase().split(/\s+/).filter(Boolean);
  return items.filter(item => words.every(word => textOf(item).toLowerCase().includes(word)));
}

/** @param {string} className @param {() => void} action @param {Content[]} contents */
function button(className, action, ...contents) {
  return Object.assign(el("button", className, ...contents), {onclick: action});
}

/** A rounded figure, with every digit in its tooltip.
 * @param {number} n @param {(n: number) => string} format */
const figure = (n, format) => Object.assign(el("span", "", format(n)), {title: exact(n)});

/** @param {string} color */
function swatch(color) {
  const box = el("i", "swatch");
  box.style.background = color;
  return box;
}

/** @param {Part[]} parts @param {number} whole what the full width stands for */
function stackedBar(parts, whole) {
  return el("div", "bar", ...parts.filter(p => p.amount > 0).map(({key, amount}) => {
    const piece = swatch(`var(--${key})`);
    piece.style.width = `${100 * amount / whole}%`;
    return piece;
  }));
}

/** @param {Part[]} parts @param {(n: number) => string} format */
function legend(parts, format) {
  const whole = sum(parts.map(p => p.amount));
  return el("div", "legend", ...parts.filter(p => p.amount > 0).map(({key, amount}) =>
    el("span", "", swatch(`var(--${key})`), `${spaced(key)} `, el("b", "", figure(amount, format)), el("span", "dim", ` ${percent(amount, whole)}`))));
}

/** @type {ReportData} */
const report = JSON.parse(part("data", HTMLScriptElement).text);
const {target, memory, cycles} = report.profile;
const steps = report.profile.steps ?? [], variables = report.profile.variables ?? [];
/** More than cycles.total, where IPUs work at the same time. */
const stepCycles = sum(steps.map(step => step.cycles));
