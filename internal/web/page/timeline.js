// The life of each cluster, as a bar in a lane.

const timeline = newChart("timeline");

/** Gives each cluster the first lane that is free from its first life to its last.
 * @param {Map<number, Life[]>} clusters in order of birth @param {number} gap windows to leave between two */
function assignLanes(clusters, gap) {
  /** @type {number[]} */
  const ends = [];
  /** @type {Map<number, number>} */
  const lanes = new Map();
  for (const [id, lives] of clusters) {
    const free = ends.findIndex((end) => end + gap < lives[0].first);
    const lane = free < 0 ? ends.length : free;
    ends[lane] = lives[lives.length - 1].last;
    lanes.set(id, lane);
  }
  return lanes;
}

/** A life runs from the end of the window before its first.
 * @param {View} view @param {Life[]} lives of one cluster @param {number} y @param {number} width @returns {Dataset} */
function lifeLine(view, lives, y, width) {
  const { id } = lives[0];
  const data = lives.flatMap((life, i) => {
    const span = `${windowName(view, life.first)} to ${windowName(view, life.last)}`;
    const tip = `cluster ${id}: ${span}, ${whole.format(life.readings)} readings`;
    return [
      { x: life.first - 1, y, tip, tag: i === 0 ? `${id}` : "" },
      { x: life.last, y, tip },
    ];
  });
  /** @typedef {{p0DataIndex: number}} Segment Every second one is an absence. */
  const segment = {
    borderWidth: (/** @type {Segment} */ s) => (s.p0DataIndex % 2 ? 1 : width),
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
    radius: 1,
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

/** @param {View} view */
function drawTimeline(view) {
  const x = windowAxis(view);
  const clusters = Map.groupBy(view.lives, (life) => life.id);
  const lanes = assignLanes(clusters, (x.max - x.min) / 30);
  const count = Math.max(3, ...lanes.values()) + 1;
  const width = Math.max(1.5, Math.min(9, 80 / count));
  const lines = [...clusters].map(([id, lives]) => lifeLine(view, lives, lanes.get(id) ?? 0, width));
  plot(timeline, [...linkLines(view, lanes), ...lines], {
    x,
    y: { display: false, reverse: true, min: -0.4 - count / 10, max: count - 0.5 },
  });
}
