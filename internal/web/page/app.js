// Draws the report that the page holds, or else follows the service. The address after # keeps the
// model and the features, so that a link shows the same view.

/** @type {{title: string, view: View} | null} */
const report = JSON.parse(byId("report").textContent ?? "null");
/** @type {View | null} */
let view = report?.view ?? null;
let models = 0;
let paused = false;
let polls = 0;

const choices = () => new URLSearchParams(location.hash.slice(1));

/** @param {string} key @param {string} value */
function choose(key, value) {
  const all = choices();
  all.set(key, value);
  location.hash = `${all}`;
}

/** @returns {[number, number]} the indexes of the plotted features */
function axes() {
  const features = view?.features ?? ["", ""];
  /** @param {string} axis @param {number} otherwise */
  const index = (axis, otherwise) => {
    const at = view ? features.indexOf(choices().get(axis) ?? "") : -1;
    return at < 0 ? Math.min(otherwise, features.length - 1) : at;
  };
  return [index("x", 0), index("y", 1)];
}

/** The slider's first stop is the whole file, and each other one a twentieth of it.
 * @param {View} view @returns {Lens} */
function lensOf(view) {
  const [x, y] = axes();
  const stop = Number(control("period").value);
  const span = Math.ceil(view.window / 20);
  const first = stop ? 1 + Math.round(((stop - 1) / (Number(control("period").max) - 1)) * (view.window - span)) : 1;
  const last = !report ? Infinity : stop ? first + span - 1 : view.window;
  return { x, y, first, last, zoom: control("zoom").checked, whole: report !== null };
}

/** @param {string} id @param {string[]} names @param {string} chosen */
function offer(id, names, chosen) {
  fill(
    id,
    names.map((name) => new Option(name, name)),
  );
  control(id).value = chosen;
}

/** @param {View} view @param {List<Period>} periods those that the share of outliers covers @returns {Figure[]} */
function modelFigures({ counts }, periods) {
  const readings = sum(periods, (period) => period.readings);
  return [
    [report ? "Clusters at the end" : "Clusters", whole.format(counts.clusters)],
    ["Outliers", readings ? percent.format(sum(periods, (period) => period.outliers) / readings) : "–"],
    ["Sensors", whole.format(counts.sensors)],
    ["Strayed", whole.format(counts.strayed), counts.strayed ? "bad" : ""],
    ["Silent", whole.format(counts.silent), counts.silent ? "warn" : ""],
  ];
}

function drawView() {
  if (!view) return;
  const lens = lensOf(view);
  const time = view.trend?.at(-1)?.time;
  byId("title").textContent = report?.title ?? (models > 1 ? `${whole.format(models)} models` : view.model);
  byId("moment").textContent = `window ${whole.format(view.window)}${time ? ` · ${dateTime(time)} UTC` : ""}`;
  offer("x", view.features, view.features[lens.x]);
  offer("y", view.features, view.features[lens.y]);
  drawScatter(view, lens);
  drawTimeline(view, lens);
  drawClusters(view, lens);
  drawSensors(view, lens);
  drawEvents(view, models > 1);
  if (report) drawTrend(view, lens);
}

/** @param {string} state @param {string} tone @param {string} notice */
function drawState(state, tone, notice) {
  fill("state", [element("span", `badge ${tone}`, state)]);
  Object.assign(byId("notice"), { textContent: notice, hidden: !notice });
}

/** @param {Update} update */
function drawUpdate({ status, pulse, excuse }) {
  drawState(status.state, status.ready ? "good" : "warn", status.problem || excuse || view?.note || "");
  drawFigures([
    ["Records a second", compact.format(rate(pulse, pulse.length - 1))],
    ["Lag", compact.format(status.lag)],
    ...(view ? modelFigures(view, view.trend?.slice(-1) ?? null) : []),
  ]);
  drawPulse(pulse);
  drawView();
}

/** @param {string} path @param {Record<string, string>} query */
async function get(path, query) {
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, { signal: AbortSignal.timeout(20e3) });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

async function offerModels() {
  /** @type {{models: string[]}} */
  const found = await get("models", { contains: control("search").value });
  const shown = view?.model ?? "";
  offer("model", [...new Set([shown, ...found.models])].filter(Boolean).sort(), shown);
  byId("model").hidden = models < 2;
  byId("search").hidden = models < 20;
}

/** Asks for what the page now shows. An answer that a later question has overtaken is dropped. */
async function refresh() {
  const poll = ++polls;
  const [x, y] = axes();
  try {
    /** @type {Update} */
    const update = await get("view", {
      model: choices().get("model") ?? (models > 1 && view ? view.model : ""),
      x: `${x}`,
      y: `${y}`,
    });
    if (poll !== polls) return;
    view = update.view ?? view;
    const stale = update.models !== models || (models > 1 && control("model").value !== view?.model);
    models = update.models;
    if (update.view && `${axes()}` !== `${x},${y}`) return await refresh();
    drawUpdate(update);
    if (stale) await offerModels();
  } catch (error) {
    drawState("offline", "bad", `The service does not answer (${error}). The page keeps trying.`);
  }
}

/** One request at a time, and none while nobody looks: a slow browser just sees fewer updates. */
async function follow() {
  if (!paused && !document.hidden) await refresh();
  setTimeout(follow, 1000);
}

function togglePause() {
  paused = !paused;
  byId("pause").textContent = paused ? "Resume" : "Pause";
}

for (const id of ["x", "y", "model"]) byId(id).addEventListener("change", () => choose(id, control(id).value));
for (const id of ["zoom", "period", "kind"]) byId(id).addEventListener("input", drawView);
byId("search").addEventListener("input", offerModels);
byId("pause").addEventListener("click", togglePause);
addEventListener("hashchange", report ? drawView : refresh);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawView);

byId(report ? "period-label" : "pause").hidden = false;
if (report) {
  const { trend, note } = report.view;
  const rejected = sum(trend, (period) => period.rejected);
  drawState("report", "", note);
  drawFigures([
    ["Readings", whole.format(sum(trend, (period) => period.readings))],
    ["Rejected rows", whole.format(rejected), rejected ? "warn" : ""],
    ...modelFigures(report.view, trend),
  ]);
  drawView();
} else {
  follow();
}
