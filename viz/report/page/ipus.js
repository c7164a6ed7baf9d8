// What each IPU of a replica did: a lane as time passes, and a row of figures.

/** A stretch of one IPU's time, filled from below with its kinds of work. @param {Partial<Record<Kind, number>>} shares */
function laneColumn(shares) {
  const column = el("i", "");
  let filled = 0;
  const stops = kinds.flatMap(kind => shares[kind] ? [`var(--${kind}) 0 ${100 * (filled += shares[kind])}%`] : []);
  if (stops.length > 0) column.style.background = `linear-gradient(to top, ${stops.join(", ")}, transparent 0)`;
  return column;
}

function lanes() {
  if (!report.lanes) return false;
  const drawn = el("div", "lanes", ...report.lanes.flatMap((columns, index) =>
    [el("span", "dim", `IPU ${index}`), el("div", "lane", ...columns.map(laneColumn))]));
  drawn.role = "img";
  drawn.ariaLabel = "What each IPU does as time passes. The table below has its busy share.";
  return el("div", "", drawn,
    el("p", "dim", `Time runs from 0 to ${duration(cycles.total / target.clockHz)}. The gaps are where an IPU waits.`));
}

/** A row for each IPU of a replica that has several. */
function drawIPUs() {
  const rows = (report.profile.ipus ?? []).map((ipu, index) => {
    const peaks = memory.peak.slice(index * target.tilesPerIpu, (index + 1) * target.tilesPerIpu), peak = largest(peaks);
    return {...ipu, peak, name: `IPU ${index}`, fullest: index * target.tilesPerIpu + peaks.indexOf(peak)};
  });
  if (rows.length < 2) return;
  show("ipus", lanes(), table({
    name: "ipus", rows, sortBy: "IPU", empty: "", keyOf: row => row.name,
    columns: [
      {title: "IPU", value: row => [row.name, ...row.stages ?? []].join(" · ")},
      {
        title: "busy", value: row => row.busy,
        cell: row => withBar(percent(row.busy, cycles.total), [{key: "compute", amount: row.busy}], cycles.total),
      },
      {title: "idle cycles", value: row => row.idle, cell: row => figure(row.idle, brief)},
      {
        title: "fullest tile", value: row => row.peak,
        cell: row => el("span", row.peak > target.bytesPerTile ? "bad" : "", fullness(row.peak)),
      },
    ],
    choose: row => {
      showTile(row.fullest);
      return {
        title: row.name, sources: [],
        facts: [["busy", counted(row.busy, "cycle")], ["idle", counted(row.idle, "cycle")], ["fullest", `tile ${row.fullest}`]],
      };
    },
  }));
}
