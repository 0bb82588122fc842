// Rate and lag for the service, rate and outliers for a file.

const activity = newChart("activity", true);

/** @typedef {{label: string, points: Point[], format: (value: number) => string, least: number}} Series */

/** @param {object} x the axis @param {Series} left @param {Series} right */
function drawActivity(x, left, right) {
  /** @param {Series} series @param {string} color @param {string} yAxisID */
  const line = ({ label, points }, color, yAxisID) => ({
    label,
    data: points,
    yAxisID,
    showLine: true,
    pointRadius: points.length === 1 ? 3 : 0,
    borderWidth: 1.5,
    borderColor: color,
    backgroundColor: `${color}22`,
    fill: yAxisID === "y",
  });
  /** @param {Series} series @param {string} color @param {string} position */
  const axis = ({ format, least }, color, position) => ({
    position,
    min: 0,
    suggestedMax: least,
    grid: { display: position === "left" },
    ticks: { color, maxTicksLimit: 4, callback: (/** @type {number} */ value) => format(value) },
  });
  plot(activity, [line(left, theme("accent"), "y"), line(right, theme("warn"), "right")], {
    x,
    y: axis(left, theme("accent"), "left"),
    right: axis(right, theme("warn"), "right"),
  });
}

/** Records a second up to a beat. Commits come in bursts, so it is a mean.
 * @param {Beat[]} pulse @param {number} at */
function rate(pulse, at) {
  const [from, to] = [pulse[Math.max(0, at - 10)], pulse[at]];
  return at > 0 ? (1000 * (to.records - from.records)) / (to.time - from.time) : 0;
}

/** @param {Beat[]} pulse */
function drawPulse(pulse) {
  const now = pulse.at(-1)?.time ?? 0;
  /** @param {string} label @param {(at: number) => number} value @param {number} least @returns {Series} */
  const series = (label, value, least) => ({
    label,
    least,
    format: compact.format,
    points: pulse.map(({ time }, at) => ({
      x: (time - now) / 1000,
      y: value(at),
      tip: `${label}: ${number(value(at))}`,
    })),
  });
  const callback = (/** @type {number} */ seconds) => (seconds ? `${-seconds} s ago` : "now");
  drawActivity(
    {
      min: -Math.max(10, pulse.length - 1),
      max: 0,
      ticks: { callback, maxTicksLimit: 7, maxRotation: 0, precision: 0, includeBounds: false },
    },
    series("records a second", (at) => rate(pulse, at), 1),
    series("lag in records", (at) => pulse[at].lag, 10),
  );
}

/** @param {View} view @param {Lens} lens */
function drawTrend(view, lens) {
  const trend = view.trend ?? [];
  const minutes = trend.map(
    (period, i) => (Date.parse(period.time ?? "") - Date.parse(trend[i - 1]?.time ?? "")) / 60e3,
  );
  const timed = minutes.some((span) => span > 0);
  /** @param {string} label @param {(period: Period, i: number) => number} value
   * @param {Series["format"]} format @param {number} least @returns {Series} */
  const series = (label, value, format, least) => ({
    label,
    format,
    least,
    points: trend
      .map((period, i) => ({ x: period.last, y: value(period, i) }))
      .filter(({ y }) => Number.isFinite(y) && y >= 0)
      .map(({ x, y }) => ({ x, y, tip: `${windowName(view, x)} · ${label}: ${format(y)}` })),
  });
  drawActivity(
    windowAxis(view, lens),
    timed
      ? series("readings a minute", (period, i) => period.readings / minutes[i], compact.format, 0)
      : series("readings a window", (period) => period.readings / (period.last - period.first + 1), compact.format, 1),
    series("outliers", (period) => period.outliers / period.readings, percent.format, 0.02),
  );
}
