// Words, numbers, colours and elements. Text enters the page only through element, as text nodes.

const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const percent = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 });

/** @param {number | null | undefined} value */
function number(value) {
  if (value == null) return "–";
  const size = Math.abs(value);
  if (size >= 1e12 || (size > 0 && size < 1e-4)) return value.toExponential(3);
  return (size >= 1000 ? whole : digits).format(value);
}

/** @param {string} time in RFC 3339, UTC */
function dateTime(time) {
  return time.slice(0, 19).replace("T", " ");
}

/** @param {string} text @param {number} length */
function shorten(text, length) {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/** @template T @param {List<T>} items @param {(item: T) => number} value */
function sum(items, value) {
  return (items ?? []).reduce((total, item) => total + value(item), 0);
}

/** @param {string} name of a colour in the style sheet */
function theme(name) {
  return getComputedStyle(document.body).getPropertyValue(`--${name}`);
}

/** Steps of the golden angle keep near ids apart. @param {number} id */
function clusterColor(id, opacity = 1) {
  if (id === 0) return `hsla(215, 10%, 55%, ${opacity})`;
  return `hsla(${Math.round(110 + (id % 1e6) * 137.508) % 360}, 64%, ${[38, 56, 48][id % 3]}%, ${opacity})`;
}

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id of an input or a select */
function control(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** Leaves equal content alone, so that a selection or an open list outlasts a refresh.
 * @param {string} id @param {HTMLElement[]} children */
function fill(id, children) {
  const old = byId(id).children;
  if (old.length !== children.length || children.some((child, i) => !child.isEqualNode(old[i]))) {
    byId(id).replaceChildren(...children);
  }
}
