"use strict";

// What every part of the page shares: its data, its state, and sortable tables.
// Names reach the page only as text nodes and attribute values, never as markup.

const source = document.getElementById("drawings").textContent;
const data = JSON.parse(source);
const collator = new Intl.Collator("en", { numeric: true });

/** Items by key, in the order that keys first appear. */
function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(key(item))) groups.set(key(item), []);
    groups.get(key(item)).push(item);
  }
  return groups;
}

function counted(size, noun, plural = `${noun}s`) {
  return `${size.toLocaleString("en")} ${size === 1 ? noun : plural}`;
}

/** An HTML element. Children that are false, null or undefined are left out. */
function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter(Boolean));
  return element;
}

// The state lives in the browser's history, and controls are set from it, so Back restores both.

const NO_FILTERS = { text: "", phenotype: "", kind: "", score: "0", nodes: [], everything: false };
const START = { ...NO_FILTERS, sorts: {}, scan: 0, card: null, report: source.length };
const views = [];
let state = {};
let lastControl = null;

/** Call `view` at the start, and whenever one of the state's `keys` changes. */
function watch(keys, view) {
  views.push({ keys, view });
}

function show(next) {
  const changed = (key) => JSON.stringify(state[key]) !== JSON.stringify(next[key]);
  const stale = views.filter(({ keys }) => keys.some(changed));
  state = next;
  stale.forEach(({ view }) => view());
}

/** Change the state. A run of changes from one `control`, such as typing, is one step of Back. */
function change(changes, control = null) {
  const continues = control && control === lastControl;
  history[continues ? "replaceState" : "pushState"]({ ...state, ...changes }, "");
  lastControl = control;
  show(history.state);
}

function start() {
  const restore = () => {
    // A link within the page has no state of its own, and a rerun outdates an old one.
    if (history.state?.report !== START.report) history.replaceState({ ...START, ...state }, "");
    lastControl = null;
    show(history.state);
  };
  document.documentElement.classList.add("scripted");
  addEventListener("popstate", restore);
  restore();
}

/** Scroll `element` to the top if it is out of view, and give `target` the keyboard's focus. */
function reveal(element, target = element) {
  const { top } = element.getBoundingClientRect();
  if (top < 40 || top > innerHeight / 2) element.scrollIntoView();
  target?.focus({ preventScroll: true });
}

/** A click on a heading sorts the whole table, and a second reverses it. Empty cells go last. */
function sortable(table) {
  const [headings, rows] = [[...table.tHead.rows[0].cells], [...table.tBodies[0].rows]];
  headings.forEach((heading, column) =>
    heading.addEventListener("click", () => {
      const [before, sign] = state.sorts[table.id] ?? [];
      const first = heading.dataset.order === "down" ? -1 : 1;
      change({
        sorts: { ...state.sorts, [table.id]: [column, before === column ? -sign : first] },
      });
    }),
  );
  watch(["sorts"], () => {
    const [column, sign] = state.sorts[table.id] ?? [];
    const sorted = [...rows];
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    if (sign) {
      const value = ({ cells }) => cells[column].dataset.value ?? cells[column].textContent.trim();
      const compare =
        headings[column].dataset.order === "text" ? collator.compare : (a, b) => a - b;
      headings[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      sorted.sort((first, second) => {
        const [a, b] = [value(first), value(second)];
        return (a === "") - (b === "") || sign * compare(a, b);
      });
    }
    if (sorted.some((row, i) => row !== table.tBodies[0].rows[i]))
      table.tBodies[0].append(...sorted);
  });
}

document.querySelectorAll("table.sortable").forEach(sortable);
