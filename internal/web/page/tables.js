// The figures, the tables and the event feed.

/** @typedef {(Node | string)[]} Cells */
/** @typedef {[label: string, value: string, tone?: string]} Figure */

/** @type {Record<string, string>} */
const tones = { strayed: "bad", silent: "warn", recovered: "good" };

/** @param {Figure[]} figures */
function drawFigures(figures) {
  fill(
    "figures",
    figures.map(([label, value, tone]) =>
      element("div", "figure", element("dt", "", label), element("dd", tone ?? "", value)),
    ),
  );
}

/** @param {number} id */
function clusterName(id) {
  const dot = element("span", "dot");
  dot.style.background = clusterColor(id);
  return element("span", "", dot, `${id}`);
}

/** @param {string} tag @param {Cells} cells */
function row(tag, cells, className = "") {
  const made = cells.map((cell) =>
    Object.assign(element(tag, "", cell), { title: typeof cell === "string" ? cell : "" }),
  );
  return element("tr", className, ...made);
}

/** @param {string} id @param {string[]} headings @param {HTMLElement[]} rows @param {string} none */
function drawTable(id, headings, rows, none) {
  fill(id, rows.length ? [row("th", headings), ...rows] : [element("caption", "empty", none)]);
}

/** The plotted features, and as many others as fit. @param {View} view @param {Lens} lens @param {number} most */
function columns(view, lens, most) {
  return [...new Set([lens.x, lens.y, ...view.features.keys()])].slice(0, most);
}

/** Lists the live clusters, and then those that are gone as they last were. @param {View} view @param {Lens} lens */
function drawClusters(view, lens) {
  const shown = columns(view, lens, 6);
  const live = view.clusters ?? [];
  const lives = Map.groupBy(view.lives, (life) => life.id);
  const total = sum(live, (cluster) => cluster.size);
  /** @param {number} id */
  const readings = (id) => sum(lives.get(id) ?? null, (life) => life.readings);
  /** @param {number} id @param {string} share @param {Row} center @returns {Cells} */
  const cells = (id, share, center) => [
    clusterName(id),
    share,
    ...(lens.whole ? [compact.format(readings(id))] : []),
    ...shown.map((feature) => number(center[feature])),
  ];
  const gone = [...lives.values()]
    .map((all) => all[all.length - 1])
    .filter((life) => life.last < view.window && !live.some(({ id }) => id === life.id))
    .sort((a, b) => (lens.whole ? readings(b.id) - readings(a.id) : b.last - a.last));
  const rows = [
    ...live
      .toSorted((a, b) => a.id - b.id)
      .map((c) => row("td", cells(c.id, percent.format(c.size / (total || 1)), c.center))),
    ...gone.map((life) => row("td", cells(life.id, "gone", life.center), "gone")),
  ];
  const headings = [
    "cluster",
    "last window",
    ...(lens.whole ? ["readings"] : []),
    ...shown.map((f) => view.features[f]),
  ];
  drawTable("clusters", headings, rows, view.note || "No cluster yet.");
  byId("clusters-note").textContent =
    live.length < view.counts.clusters
      ? `the largest ${live.length} of ${view.counts.clusters}`
      : "centres, in the sensors' units";
}

/** @param {View} view @param {Lens} lens */
function drawSensors(view, lens) {
  const strays = view.events.filter((event) => event.type === "sensor.strayed" && event.model === view.model);
  const troubled = (view.troubled ?? []).toSorted(
    (a, b) => Number(b.strayed) - Number(a.strayed) || a.sensor.localeCompare(b.sensor, "en", { numeric: true }),
  );
  const rows = troubled.map(({ sensor, state, strayed, cluster_id, time, reading }) => {
    const blamed = strayed ? view.features.indexOf(strays.find((event) => event.sensor === sensor)?.blamed ?? "") : -1;
    const feature = blamed < 0 ? lens.y : blamed;
    return row("td", [
      sensor,
      element("span", `badge ${strayed ? "bad" : "warn"}`, strayed && state === "silent" ? "strayed, silent" : state),
      cluster_id ? clusterName(cluster_id) : "–",
      `${shorten(view.features[feature], 14)} ${number(reading[feature])}`,
      time ? dateTime(time).slice(5) : "–",
    ]);
  });
  const none = view.counts.sensors ? "No sensor has strayed or fallen silent." : "No reading has named a sensor.";
  drawTable("sensors", ["sensor", "state", "cluster", "last reading", "last heard"], rows, none);
  const more = rows.length < Math.max(view.counts.strayed, view.counts.silent) ? "the first " : "";
  byId("sensors-note").textContent =
    `${more}${rows.length} of ${whole.format(view.counts.sensors)}${lens.whole ? ", at the end" : ""}`;
}

/** @param {Entry} event @param {boolean} named whether to link to its model */
function eventItem(event, named) {
  const kind = event.type.split(".")[1];
  const when = `${event.time ? `${dateTime(event.time)} · ` : ""}window ${event.window}`;
  const link = Object.assign(element("a", "", shorten(event.model, 30)), {
    href: `#${new URLSearchParams({ model: event.model })}`,
  });
  const head = element(
    "div",
    "",
    element("span", `badge ${tones[kind] ?? ""}`, kind),
    event.cluster ? clusterName(event.cluster) : "",
    named ? link : "",
    element("time", "", when),
  );
  return element("li", "", head, event.text);
}

/** @param {View} view @param {boolean} named whether there are several models */
function drawEvents(view, named) {
  const kind = new RegExp(control("kind").value);
  const items = view.events.filter((event) => kind.test(event.type)).map((event) => eventItem(event, named));
  fill("events", items.length ? items : [element("li", "empty", "No such event yet.")]);
  byId("events-note").textContent =
    `${items.length} of ${whole.format(view.event_count)}${named ? ", from all models" : ""}`;
}
