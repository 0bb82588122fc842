// What the charts share.

Chart.defaults.animation = false;
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.font.size = 11;

/** Writes each point's tag beside it, unless that would cover another. @param {Chart} chart */
function drawTags(chart) {
  const [pen, text, bad] = [chart.ctx, theme("text"), theme("bad")];
  pen.save();
  Object.assign(pen, {
    font: `bold 11px ${Chart.defaults.font.family}`,
    textAlign: "left",
    lineJoin: "round",
    lineWidth: 3,
    strokeStyle: theme("card"),
  });
  /** @type {{x: number, y: number, end: number}[]} */
  const written = [];
  for (const point of chart.data.datasets.flatMap((dataset) => dataset.data)) {
    if (!point.tag) continue;
    const at = { x: chart.scales.x.getPixelForValue(point.x), y: chart.scales.y.getPixelForValue(point.y) };
    const width = pen.measureText(point.tag).width;
    const [x, y] = [Math.min(at.x + 5, pen.canvas.clientWidth - width), at.y + (point.alarm ? 19 : -6)];
    const covered = written.some((other) => Math.abs(other.y - y) < 11 && x < other.end && other.x < x + width + 3);
    const { left, right, top, bottom } = chart.chartArea;
    if (covered || at.x < left - 1 || at.x > right + 1 || at.y < top || at.y > bottom) continue;
    written.push({ x, y, end: x + width + 3 });
    pen.fillStyle = point.alarm ? bad : text;
    pen.strokeText(point.tag, x, y);
    pen.fillText(point.tag, x, y);
  }
  pen.restore();
}

/** @param {string} id of a canvas */
function newChart(id, legend = false) {
  return new Chart(byId(id), {
    type: "scatter",
    plugins: [{ id: "tags", afterDatasetsDraw: drawTags }],
    options: {
      maintainAspectRatio: false,
      locale: "en",
      interaction: { mode: "nearest", intersect: !legend },
      plugins: {
        legend: { display: legend, position: "top", align: "end", labels: { boxWidth: 12, boxHeight: 2, padding: 6 } },
        tooltip: { callbacks: { label: (/** @type {{raw: Point}} */ item) => item.raw.tip ?? "" } },
      },
    },
  });
}

/** @param {Chart} chart @param {Dataset[]} datasets the first on top @param {Record<string, object>} scales */
function plot(chart, datasets, scales) {
  Chart.defaults.color = theme("muted");
  Chart.defaults.borderColor = theme("line");
  // Chart.js knows a dataset by its identity, and keeps it hidden or hovered.
  chart.data.datasets = datasets.map((dataset, i) => {
    const old = chart.data.datasets[i];
    return old && old.label === dataset.label ? Object.assign(old, dataset) : dataset;
  });
  chart.options.scales = scales;
  chart.update();
}

/** Names a window by its event time if there is one, else by its number. @param {View} view @param {number} window */
function windowName(view, window) {
  const trend = view.trend ?? [];
  const at = trend.findIndex((period) => period.last >= window);
  const [before, period] = [trend[at - 1], trend[at]];
  if (!period?.time) return `window ${whole.format(window)}`;
  const end = Date.parse(period.time);
  const step = before?.time ? (end - Date.parse(before.time)) / (period.last - before.last) : 0;
  return dateTime(new Date(end - step * (period.last - window)).toISOString());
}

/** An axis of the recorded windows that a lens covers. @param {View} view @param {{first: number, last: number}} lens */
function windowAxis(view, lens) {
  const first = Math.max(lens.first, view.trend?.[0]?.first ?? view.window);
  const last = Math.min(lens.last, view.trend?.at(-1)?.last ?? view.window);
  const hours = (Date.parse(`${windowName(view, last)}Z`) - Date.parse(`${windowName(view, first)}Z`)) / 3600e3;
  const [from, to] = hours < 6 ? [11, 19] : hours < 24 * 180 ? [5, 16] : [0, 10];
  /** @param {number} window */
  const callback = (window) => {
    if (window < first || window > last) return null;
    const name = windowName(view, window);
    return name.startsWith("window") ? name : name.slice(from, to);
  };
  return {
    min: first - 1,
    max: last,
    ticks: { callback, precision: 0, maxTicksLimit: 8, maxRotation: 0, includeBounds: false },
  };
}
