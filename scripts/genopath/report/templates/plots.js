// SVG plots. They are drawn at the width that they are shown at, so their text keeps its size.

const PRINT_WIDTH = 690;
const SAVED_STYLES = `fill stroke stroke-width stroke-linecap stroke-dasharray font-family
  font-size font-style font-weight text-anchor`.split(/\s+/);
const ruler = document.createElement("canvas").getContext("2d");

function draw(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent ? parent.appendChild(element) : element;
}

function write(svg, x, y, text, style = "") {
  return draw(svg, "text", { x, y, class: style }, text);
}

function widthOf(text, font = "12px") {
  ruler.font = `${font} system-ui, sans-serif`;
  return ruler.measureText(text).width;
}

function roomIn(element) {
  return Math.max(element.clientWidth, 280);
}

/** Each of `names` cut to about `most` characters, but for those that would then look alike. */
function shortNames(names, most) {
  const half = Math.floor(most / 2);
  const cut = (name) =>
    name.length > most ? `${name.slice(0, half)}…${name.slice(1 - half)}` : name;
  const alike = groupBy(new Set(names), cut);
  return new Map(names.map((name) => [name, alike.get(cut(name)).length > 1 ? name : cut(name)]));
}

function scale([low, high], [from, to]) {
  return (value) => Number((from + ((value - low) / (high - low)) * (to - from)).toFixed(1));
}

/** Round values between `low` and `high`, at most about `count`. */
function ticks([low, high], count) {
  const power = 10 ** Math.floor(Math.log10((high - low) / count));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power * count >= high - low);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(10)));
}

/** Draw a panel's grid lines and their values in `box`, and return its two scales. */
function panel(svg, box, xLimits, yLimits) {
  const [x, y] = [scale(xLimits, [box.left, box.right]), scale(yLimits, [box.bottom, box.top])];
  for (const tick of ticks(yLimits, Math.max(3, (box.bottom - box.top) / 32))) {
    draw(svg, "path", { class: tick ? "grid" : "axis", d: `M${box.left},${y(tick)}H${box.right}` });
    write(svg, box.left - 6, y(tick) + 4, String(tick).replace("-", "−"), "tick end");
  }
  return [x, y];
}

function xAxis(svg, box, limits, title) {
  const x = scale(limits, [box.left, box.right]);
  for (const tick of ticks(limits, (box.right - box.left) / 60).filter((value) => value >= 0)) {
    draw(svg, "path", { class: "axis", d: `M${x(tick)},${box.bottom}v4` });
    write(svg, x(tick), box.bottom + 17, tick, "tick middle");
  }
  write(svg, (box.left + box.right) / 2, box.bottom + 35, title, "middle");
}

/** Points, as one path. Each is [x, y], or [x, y, another y] for a vertical run of them. */
function dots(svg, points, style, size) {
  const d = points.map(([x, y, end = y]) => `M${x},${y}V${(end - 0.01).toFixed(2)}`).join("");
  draw(svg, "path", { class: `dots ${style}`, d, "stroke-width": size });
}

function resize(svg, width, height) {
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.setAttribute("width", width);
  svg.setAttribute("height", height);
}

/** A figure whose `paint(svg)` returns its height. */
function plot(name, width, paint) {
  const svg = draw(null, "svg", { class: "plot", role: "img", "aria-label": name });
  resize(svg, width, paint(svg));
  return make("figure", {}, svg, make("button", { class: "save", type: "button" }, "Save as SVG"));
}

/** A copy of `svg` that stands alone, in the light theme's colours. */
function standalone(svg) {
  const copy = svg.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  document.documentElement.classList.add("light");
  svg.querySelectorAll("*").forEach((element, i) => {
    const style = getComputedStyle(element);
    for (const name of SAVED_STYLES) copies[i].setAttribute(name, style.getPropertyValue(name));
  });
  document.documentElement.classList.remove("light");
  return `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`;
}

document.addEventListener("click", ({ target }) => {
  const picture = target.closest(".save")?.closest("figure").querySelector("svg, img");
  if (!picture) return;
  const name = (picture.alt ?? picture.getAttribute("aria-label")).match(/[\p{L}\p{N}]+/gu);
  const download = `${name.join("_").slice(0, 100)}.svg`;
  make("a", { href: picture.src ?? standalone(picture), download }).click();
});

/** Call `view` now and then, as `watch` does, and also when the page's width changes. */
function watchWithWidth(keys, view) {
  let width = document.body.clientWidth;
  watch(keys, view);
  addEventListener("resize", () => {
    if (width !== (width = document.body.clientWidth) && !matchMedia("print").matches) view();
  });
}
