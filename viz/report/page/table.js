// A table that can be sorted. It draws only its first rows, since a graph may have a million.

/** Each table's order, which lasts when its rows change.
 * @type {Map<string, {title: string, descending: boolean}>} */
const orders = new Map();

/** @template Row
 * @param {{name: string, columns: Column<Row>[], rows: Row[], sortBy: string, keyOf: (row: Row) => string,
 *   choose: (row: Row) => Choice, empty: string}} options */
function table({name, columns, rows, sortBy, keyOf, choose, empty}) {
  const firstRows = 12, moreRows = 200;
  if (rows.length === 0) return el("p", "dim", empty);

  const box = el("div", "table");
  /** @param {Column<Row>} column */
  const isNumeric = column => typeof column.value(rows[0]) === "number";
  let sorted = columns.find(column => column.title === (orders.get(name)?.title ?? sortBy)) ?? columns[0];
  let descending = orders.get(name)?.descending ?? isNumeric(sorted), shown = firstRows;
  const byName = new Intl.Collator("en", {numeric: true}).compare;

  /** @param {Row} first @param {Row} second */
  function order(first, second) {
    const a = sorted.value(first), b = sorted.value(second);
    return (typeof a === "number" && typeof b === "number" ? a - b : byName(String(a), String(b))) * (descending ? -1 : 1);
  }

  /** @param {Column<Row>} column */
  function heading(column) {
    const cell = el("th", isNumeric(column) ? "number" : "", keyed(column.title, button("", () => {
      descending = column === sorted ? !descending : isNumeric(column);
      sorted = column;
      orders.set(name, {title: column.title, descending});
      draw();
    }, column.title)));
    if (column === sorted) cell.ariaSort = descending ? "descending" : "ascending";
    return cell;
  }

  /** @param {Row} row */
  function line(row) {
    const cells = columns.map(column =>
      el("td", isNumeric(column) ? "number" : "", ...[column.cell?.(row) ?? String(column.value(row))].flat()));
    const element = keyed(`row ${keyOf(row)}`, el("tr", "", ...cells));
    element.tabIndex = 0;
    element.onclick = () => showChoice(choose(row), element);
    element.onkeydown = event => { if (event.key === "Enter") element.click(); };
    return element;
  }

  function more() {
    shown += moreRows;
    draw();
    box.querySelector("tbody")?.rows[shown - moreRows].focus();
  }

  function draw() {
    const hidden = rows.length - shown;
    redraw(box, [
      el("table", "", el("thead", "", el("tr", "", ...columns.map(heading))), el("tbody", "", ...rows.toSorted(order).slice(0, shown).map(line))),
      hidden > 0 && button("link", more, hidden > moreRows ? `Show ${moreRows} more of ${exact(hidden)}` : `Show ${hidden} more`),
    ]);
  }
  draw();
  return box;
}

/** A figure beside a bar of its parts.
 * @param {Content} label @param {Part[]} parts @param {number} most */
const withBar = (label, parts, most) => el("div", "with-bar", label, stackedBar(parts, most));
