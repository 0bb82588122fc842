// Readings and clusters on two features.

/** @typedef {Point & {cluster: number, outlier: boolean}} Reading */
/** @typedef {{x: number, y: number, zoom: boolean, first: number, last: number, whole: boolean}} Lens */

const scatter = newChart("scatter");

/** @param {View} view @param {Lens} lens @returns {Reading[]} */
function visibleReadings({ readings }, lens) {
  return (readings.window ?? []).flatMap((window, i) => {
    const [x, y] = [readings.values[lens.x]?.[i], readings.values[lens.y]?.[i]];
    if (x == null || y == null || window < lens.first || window > lens.last) return [];
    const [cluster, outlier] = [readings.cluster?.[i] ?? 0, readings.outlier?.[i] ?? false];
    const name = shorten(readings.sensor?.[i] || "reading", 40);
    const place = cluster ? `${outlier ? "outlier near" : "in"} cluster ${cluster}` : "no cluster";
    return [{ x, y, cluster, outlier, tip: `${name}: ${number(x)}, ${number(y)} · ${place} · window ${window}` }];
  });
}

/** @param {View} view @param {Lens} lens @returns {Reading[]} */
function liveCenters(view, lens) {
  return (view.clusters ?? []).flatMap(({ id, center, spread }) => {
    const [x, y] = [center[lens.x], center[lens.y]];
    if (x == null || y == null) return [];
    const tip = `cluster ${id}: ${number(x)} ± ${number(spread[lens.x])}, ${number(y)} ± ${number(spread[lens.y])}`;
    return [{ x, y, cluster: id, outlier: false, tag: `${id}`, tip }];
  });
}

/** Stands in for readings that are not there: a box of two standard deviations around each centre.
 * @param {View} view @param {Lens} lens @returns {Dataset[]} */
function spreadBoxes(view, lens) {
  return (view.clusters ?? []).map(({ id, center, spread }) => {
    /** @param {number} feature @param {number} side */
    const edge = (feature, side) => (center[feature] ?? NaN) + 2 * side * (spread[feature] ?? 0);
    const data = [-1, -1, 1, 1, -1].map((side, i) => ({
      x: edge(lens.x, side),
      y: edge(lens.y, i === 1 || i === 2 ? 1 : -1),
    }));
    return {
      data,
      showLine: true,
      pointRadius: 0,
      pointHitRadius: 0,
      borderWidth: 1.5,
      borderDash: [4, 3],
      borderColor: clusterColor(id),
    };
  });
}

/** Clusters move over a file, so a report marks the middle of the readings that it shows.
 * @param {Reading[]} readings @returns {Reading[]} */
function middles(readings) {
  const largest = [...Map.groupBy(readings, (reading) => reading.cluster)]
    .filter(([id]) => id !== 0)
    .sort(([, a], [, b]) => b.length - a.length);
  return largest.slice(0, 24).map(([cluster, members]) => {
    const [x, y] = [members.map((m) => m.x), members.map((m) => m.y)].map(
      (values) => values.sort((a, b) => a - b)[values.length >> 1],
    );
    return { x, y, cluster, outlier: false, tag: `${cluster}`, tip: `cluster ${cluster}: ${number(x)}, ${number(y)}` };
  });
}

/** @param {View} view @param {Lens} lens @returns {Point[]} */
function strayedPoints(view, lens) {
  if (lens.last < view.window) return [];
  return (view.troubled ?? []).flatMap(({ sensor, strayed, reading }) => {
    const [x, y, name] = [reading[lens.x], reading[lens.y], shorten(sensor, 24)];
    return strayed && x != null && y != null
      ? [{ x, y, tag: name, alarm: true, tip: `${name} has strayed: ${number(x)}, ${number(y)}` }]
      : [];
  });
}

/** @param {string} feature @param {number[]} focus the values to zoom to, if any */
function featureAxis(feature, focus) {
  const axis = { title: { display: true, text: shorten(feature, 60) }, ticks: { includeBounds: false }, grace: "6%" };
  const sorted = focus.toSorted((a, b) => a - b);
  const tail = Math.floor(sorted.length / 25);
  const [low, high] = [sorted[tail], sorted[sorted.length - 1 - tail]];
  return low < high ? { ...axis, min: low - (high - low) / 6, max: high + (high - low) / 6 } : axis;
}

/** @param {View} view @param {Lens} lens */
function drawScatter(view, lens) {
  const readings = visibleReadings(view, lens);
  const [usual, outliers] = [readings.filter((r) => !r.outlier), readings.filter((r) => r.outlier)];
  const centers = lens.whole ? middles(usual) : liveCenters(view, lens);
  /** @param {Reading[]} points @param {number} opacity */
  const colors = (points, opacity) => points.map((point) => clusterColor(point.cluster, opacity));
  const focus = lens.zoom ? usual : [];
  const datasets = [
    {
      data: centers,
      radius: 6,
      hoverRadius: 7,
      borderWidth: 2,
      borderColor: theme("text"),
      backgroundColor: colors(centers, 1),
    },
    {
      data: strayedPoints(view, lens),
      radius: 8,
      hoverRadius: 9,
      borderWidth: 2,
      borderColor: theme("bad"),
      backgroundColor: "transparent",
    },
    { data: outliers, pointStyle: "crossRot", radius: 4, borderWidth: 1.5, borderColor: colors(outliers, 1) },
    { data: usual, radius: 2.5, borderWidth: 0, backgroundColor: colors(usual, 0.5) },
  ];
  plot(scatter, readings.length || lens.whole ? datasets : [...datasets, ...spreadBoxes(view, lens)], {
    x: featureAxis(
      view.features[lens.x],
      focus.map((point) => point.x),
    ),
    y: featureAxis(
      view.features[lens.y],
      focus.map((point) => point.y),
    ),
  });
  byId("scatter-note").textContent = scatterNote(view, lens, readings.length);
}

/** @param {View} view @param {Lens} lens @param {number} shown */
function scatterNote(view, lens, shown) {
  const key = "× outlier · a red ring is a strayed sensor";
  if (lens.whole) {
    const span = `${windowName(view, lens.first)} to ${windowName(view, lens.last)}`;
    return `A sample of ${whole.format(shown)} readings, ${span}, outliers sampled apart · ${key}`;
  }
  if (!view.readings.window)
    return `Boxes span two standard deviations. Readings show when the next window closes; it has ${view.pending} so far.`;
  return `The latest ${whole.format(shown)} readings with both features · ${key}`;
}
