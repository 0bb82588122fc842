// The life of each cluster, as a bar in a lane.

const timeline = newChart("timeline");

/** Gives each cluster, the longest-lived first, the highest lane that is free from its birth to its end.
 * @param {Map<number, Life[]>} clusters @param {number} gap windows to leave between two */
function assignLanes(clusters, gap) {
  /** @param {Life[]} lives */
  const length = (lives) => sum(lives, (life) => life.last - life.first + 1);
  /** @type {{first: number, last: number}[][]} */
  const taken = [];
  /** @type {Map<number, number>} */
  const lanes = new Map();
  for (const [id, lives] of [...clusters].sort(([, a], [, b]) => length(b) - length(a))) {
    const [first, last] = [lives[0].first, lives[lives.length - 1].last + gap];
    const free = taken.findIndex((spans) => spans.every((span) => span.last < first || last < span.first));
    const lane = free < 0 ? taken.push([]) - 1 : free;
    taken[lane].push({ first, last });
    lanes.set(id, lane);
  }
  return lanes;
}

/** A life runs from the end of the window before its first.
 * @param {View} view @param {Life[]} lives of one cluster @param {number} y @returns {Dataset} */
function lifeLine(view, lives, y) {
  const { id } = lives[0];
  const data = lives.flatMap((life, i) => {
    const span = `${windowName(view, life.first)} to ${windowName(view, life.last)}`;
    const tip = `cluster ${id}: ${span}`;
    return [
      { x: life.first - 1, y, tip, tag: i === 0 ? `${id}` : "" },
      { x: life.last, y, tip },
    ];
  });
  /** @typedef {{p0DataIndex: number}} Segment Every second one is an absence. */
  const segment = {
    borderWidth: (/** @type {Segment} */ s) => (s.p0DataIndex % 2 ? 1 : 7),
    borderDash: (/** @type {Segment} */ s) => (s.p0DataIndex % 2 ? [2, 3] : []),
  };
  const color = clusterColor(id);
  return {
    label: `${id}`,
    data,
    showLine: true,
    segment,
    borderColor: color,
    backgroundColor: color,
    radius: 2,
    hitRadius: 8,
    clip: 8,
  };
}

/** @param {View} view @param {Map<number, number>} lanes @returns {Dataset[]} */
function linkLines(view, lanes) {
  return (view.links ?? []).flatMap(({ window, split, parent, child }) => {
    const [from, to] = [lanes.get(parent), lanes.get(child)];
    if (from === undefined || to === undefined) return [];
    const tip = `cluster ${parent} ${split ? "split into" : "merged into"} ${child}, ${windowName(view, window)}`;
    return {
      label: "link",
      data: [from, to].map((y, end) => ({ x: window - 1, y, tip: end ? tip : "" })),
      showLine: true,
      borderWidth: 1,
      borderColor: theme("muted"),
      pointBackgroundColor: theme("card"),
      pointBorderColor: theme("text"),
      pointStyle: split ? "triangle" : "rectRot",
      pointRotation: split ? 90 : 0,
      pointRadius: [0, 4],
      clip: 8,
    };
  });
}

/** @param {View} view @param {Lens} lens */
function drawTimeline(view, lens) {
  const x = windowAxis(view, lens);
  // After a restart, the clusters are known before any of their windows is.
  const restored = (view.clusters ?? []).map(({ id, center }) => ({
    id,
    center,
    first: x.max,
    last: x.max,
    readings: 0,
  }));
  const lives = (view.trend?.length ? view.lives : restored)
    .map((life) => ({ ...life, first: Math.max(life.first, x.min + 1), last: Math.min(life.last, x.max) }))
    .filter((life) => life.first <= life.last);
  const clusters = Map.groupBy(lives, (life) => life.id);
  const lanes = assignLanes(clusters, (x.max - x.min) / 30);
  const count = Math.max(3, ...lanes.values()) + 1;
  byId("lanes").style.minHeight = `${Math.min(40 + 18 * count, 3000)}px`;
  const lines = [...clusters].map(([id, lives]) => lifeLine(view, lives, lanes.get(id) ?? 0));
  plot(timeline, [...linkLines(view, lanes), ...lines], {
    x: { ...x, position: "top" },
    y: { display: false, reverse: true, min: -0.9, max: count - 0.5 },
  });
}
