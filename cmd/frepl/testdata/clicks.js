// Run by the browser test. It clicks through the pages in a frame, and posts what it saw.
const frame = document.body.appendChild(document.createElement("iframe"));
frame.style = "width: 1400px; height: 600px";
const seen = {};

const all = selector => [...frame.contentDocument.querySelectorAll(selector)];
const text = selector => all(selector).map(element => element.innerText).join("\n");
const focused = () => frame.contentDocument.activeElement.innerText.trim();
const moment = () => new Promise(resolve => setTimeout(resolve, 20));

function press(selector, words = "") {
  const element = all(selector).find(element => element.textContent.includes(words));
  element.focus();
  element.click();
}

function type(selector, value, event = "input") {
  const [control] = all(selector);
  control.focus();
  control.value = value;
  control.dispatchEvent(new Event(event));
}

async function arriveAt(name) {
  const hasLoaded = () => frame.contentWindow.location.href.endsWith(name) && frame.contentDocument.readyState === "complete";
  do await moment(); while (!hasLoaded());
  await moment();
}

function open(name) {
  frame.contentWindow.location.assign(new URL(name, location));
  return arriveAt(name);
}

async function clickThroughReport() {
  seen.start = text("#headlines, #why, #tile");
  seen.blamed = text(".line.chosen");
  seen.figures = all("#headlines [title], #kinds [title]").map(element => element.title).join(" ");
  press('[data-tile="1"]');
  seen.tile = text("#tile");
  press("#tile tbody tr", "layer*/w");
  seen.tensor = text("#chosen");
  type("#tile-number", "03");
  seen.typed = `${all("#tile-number")[0].value} ${text("#chosen h3")}`;

  press("#steps tbody tr", "exp");
  seen.step = text("#chosen, .line.chosen");
  type("#step-filter", "exchange");
  press("#steps tbody tr");
  seen.kind = text("#chosen");
  press(".frame", "layer*");
  seen.flame = text(".frame");
  seen.focus = focused();
  press("summary", "layer*");
  while (!all("details[open] .module")[1]) await moment();
  seen.module = text("details[open]");

  press("#variables th button", "name");
  press("#variables th button", "name");
  seen.focus += " " + focused();
  press("#variables tbody tr", "onerror");
  seen.variable = text("#chosen");
  type("#variable-filter", "layer");
  seen.filteredOut = text("#chosen h3");
  seen.sorted = text("#variables td:first-child");
  seen.images = String(all("img").length);
}

function countCoveredRows() {
  frame.contentWindow.scrollTo(0, 0);
  return all("tbody tr").filter(row => {
    row.focus();
    row.click();
    return row.getBoundingClientRect().bottom > all("aside")[0].getBoundingClientRect().top + 1;
  }).length;
}

/** Whether the controls agree with the picture after Back, be the page kept or loaded again. */
async function agreesAfterBack() {
  const state = () => [...all("input, select").map(control => control.value), text("#shades, #tile h3, #steps, #variables")].join();
  await open("page.html?again");
  const fresh = state();
  type("#shade", "code", "change");
  type("#step-grouping", "scope", "change");
  type("#tile-number", "1");
  type("#variable-filter", "layer1");
  const changed = state();
  await open("saved.html");
  seen.saved = text("#why, .line.chosen");
  frame.contentWindow.history.back();
  await arriveAt("page.html?again");
  return [fresh, changed].includes(state());
}

async function lookAtIPUs() {
  await open("pipeline.html");
  const idleColumns = lane => [...lane.children].findIndex(column => column.style.background !== "");
  seen.lanes = all(".lane").map(lane => Math.round(18 * idleColumns(lane) / lane.children.length)).join(" ");
  press("#ipus tbody tr", "IPU 1");
  seen.ipus = text("#headlines, #ipus, #steps, #chosen");
}

function luminance(color) {
  const [r, g, b] = color.match(/[\d.]+/g).map(c => c / 255).map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
}

function leastContrast(scheme) {
  const root = frame.contentDocument.documentElement, styleOf = element => frame.contentWindow.getComputedStyle(element);
  root.style.colorScheme = scheme;
  return Math.min(...all("span, .remark").filter(element => /\w/.test(element.textContent)).map(element => {
    const ink = luminance(styleOf(element).color);
    const paper = luminance(styleOf(element.style.background ? element : root).backgroundColor);
    return Math.max(ink / paper, paper / ink);
  }));
}

try {
  await open("page.html");
  await clickThroughReport();
  frame.style.width = "500px";
  await moment();
  seen.covered = String(countCoveredRows());
  frame.style.width = "1400px";
  seen.back = String(await agreesAfterBack());
  await lookAtIPUs();

  frame.style.width = "500px";
  await open("export.html");
  seen.contrast = `${leastContrast("light")} ${leastContrast("dark")}`;
  const wide = all("body *").filter(element => element.scrollWidth > element.clientWidth &&
    frame.contentWindow.getComputedStyle(element).overflowX === "auto");
  seen.scrollers = `${wide.length} wide, ${wide.filter(element => !element.hasAttribute("tabindex")).length} out of reach`;
} catch (error) {
  seen.error = `${error}\n${error.stack}`;
}
await fetch("/seen", {method: "POST", body: JSON.stringify(seen)});
