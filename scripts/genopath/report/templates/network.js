// The network, in columns from the SNPs through each step of the chains to the phenotypes.

const ROW = 22;
const HEADER = 30;
const MOST_CHAINS = 14;
const MOST_SLOTS = 18;
const MOST_SNPS = 36;
const BUNDLE = "bundle";

const genesOf = (path) => path.nodes.slice(1, -1);

/** Paths through the same genes share a slot, and so do a phenotype's direct paths. */
function slotOf(path) {
  return genesOf(path).join() || `direct ${path.nodes.at(-1)}`;
}

/**
 * Choose what to draw of `paths`, which are in order of rank. Unless `everything` is asked for,
 * the best slots are drawn, each with its best SNPs and one node for its `bundled` others.
 */
function arrange(paths, everything) {
  const all = [...groupBy(paths, slotOf).values()];
  const direct = all.filter(([path]) => path.direction === "direct");
  const chains = all.filter(([path]) => path.direction !== "direct");
  const room = Math.max(MOST_CHAINS, MOST_SLOTS - direct.length);
  const slots = everything
    ? [...chains, ...direct]
    : [...chains.slice(0, room), ...direct].slice(0, MOST_SLOTS);
  const snps = slots.map((slot) => [...groupBy(slot, (path) => path.nodes[0]).values()]);
  const rowsAt = (most) => snps.reduce((sum, own) => sum + Math.min(own.length, most), 0);
  let most = everything ? Infinity : MOST_SNPS;
  while (!everything && most > 2 && rowsAt(most) > MOST_SNPS) most -= 1;

  const routes = snps.map((own) =>
    own.flatMap((shared, index) => {
      const bundled = own.length > most && index >= most - 1 ? own.length - most + 1 : 0;
      return shared.map((path) => ({ path, bundled }));
    }),
  );
  // Genes that lead to one phenotype sit together, so that few links cross.
  return [...groupBy(routes, (own) => own[0].path.nodes.at(-1)).values()].flat(2);
}

/**
 * Give each route a stop in every column: its `key`, the `score` of the link that leaves it, and
 * its `node`, unless the link only passes through. A gene stands left of all that it leads to.
 */
function addStops(routes) {
  const depths = new Map();
  const place = ({ path }) => {
    let depth = 0;
    const own = genesOf(path)
      .reverse()
      .map((gene) => [gene, (depth = Math.max(depth + 1, depths.get(gene) ?? 0))]);
    own.forEach(([gene, at]) => depths.set(gene, at));
    return new Map(own.map(([gene, at]) => [at, gene]));
  };
  [...routes, ...routes].forEach(place);
  const placed = routes.map(place);
  const columns = [...new Set(placed.flatMap((own) => [...own.keys()]))].sort((a, b) => b - a);
  routes.forEach((route, r) => {
    const { nodes, scores } = route.path;
    let step = 0;
    const middle = columns.map((depth) => {
      const node = placed[r].get(depth);
      if (node === undefined) return { key: `to ${nodes[step + 1]}`, score: scores[step] };
      return { key: node, node, score: scores[++step] };
    });
    const first = route.bundled
      ? { key: `of ${slotOf(route.path)}`, node: BUNDLE }
      : { key: nodes[0], node: nodes[0] };
    route.stops = [
      { ...first, score: scores[0] },
      ...middle,
      { key: nodes.at(-1), node: nodes.at(-1) },
    ];
  });
}

/** Columns of places, each with its `routes`, its `label` and its centre `y`. */
function layOut(routes) {
  const columns = routes[0].stops.map((_, c) =>
    [...groupBy(routes, ({ stops }) => stops[c].key).values()].map((own) => {
      const { node } = own[0].stops[c];
      const label = node === BUNDLE ? counted(own[0].bundled, "more SNP") : data.nodes[node]?.label;
      const place = { node, label, routes: own, gap: !c ? ROW : label ? ROW + 5 : 12 };
      own.forEach(({ stops }) => (stops[c].place = place));
      return place;
    }),
  );
  const height = Math.max(
    ...columns.map((places) => places.reduce((sum, { gap }) => sum + gap, 0)),
    60,
  );
  columns[0].forEach((place, i, all) => (place.y = ((i + 0.5) * height) / all.length));
  // Each later place is level with those that lead to it, as near as there is room.
  columns.slice(1).forEach((places, before) => {
    for (const place of places) {
      place.y =
        place.routes.reduce((sum, { stops }) => sum + stops[before].place.y, 0) /
        place.routes.length;
    }
    places.sort((a, b) => a.y - b.y);
    places.reduce(
      (top, place) => (place.y = Math.max(place.y, top + place.gap / 2)) + place.gap / 2,
      0,
    );
    places.reduceRight(
      (end, place) => (place.y = Math.min(place.y, end - place.gap / 2)) - place.gap / 2,
      height,
    );
  });
  columns.flat().forEach((place) => (place.y += HEADER));
  return { columns, height: height + HEADER + 4 };
}

/** Give each column its `left` and `right`, and return the width. Names are never squeezed. */
function spread(columns, available) {
  const widths = columns.map((places) => {
    const short = shortNames(
      places.flatMap(({ label }) => label ?? []),
      26,
    );
    places.forEach((place) => (place.text = short.get(place.label) ?? ""));
    return Math.max(70, ...places.map(({ text }) => widthOf(text, "600 13px"))) + 26;
  });
  const taken = widths.reduce((sum, width) => sum + width);
  const gap = Math.max(40, (available - taken) / (columns.length - 1));
  let left = 0;
  columns.forEach((places, c) => {
    Object.assign(places, { left, right: left + widths[c] });
    left += widths[c] + gap;
  });
  return Math.floor(left - gap);
}

function kindOf(routes) {
  const has = (direction) => routes.some(({ path }) => path.direction === direction);
  return has("mediated")
    ? "mediated"
    : has("undetermined") || has("not_mediated")
      ? "other"
      : "direct";
}

/** The links that leave column `c`, each with its routes and what to say of it. */
function drawLinks(svg, routes, columns, c) {
  const links = [...groupBy(routes, ({ stops }) => `${stops[c].key}|${stops[c + 1].key}`).values()];
  links.sort((a, b) => (kindOf(a) === "mediated") - (kindOf(b) === "mediated"));
  return links.map((own) => {
    const [from, to] = own[0].stops.slice(c).map(({ place }) => place);
    const score = Math.max(...own.map(({ stops }) => stops[c].score));
    const [x0, x1] = [columns[c].right, columns[c + 1].left];
    const curve = `C${(x0 + x1) / 2},${from.y} ${(x0 + x1) / 2},${to.y} ${x1},${to.y}`;
    const d = `M${from.label ? x0 : columns[c].left},${from.y}H${x0}${curve}`;
    const element = draw(svg, "path", {
      class: `edge ${kindOf(own)}`,
      d,
      "stroke-width": 0.7 + 3.5 * score ** 2,
    });
    return {
      element,
      routes: own,
      about: `${own.length > 1 ? "Best score" : "Score"} ${score.toFixed(2)}`,
    };
  });
}

function drawNode(svg, place, { left, right }) {
  const { kind = BUNDLE, about = "" } = data.nodes[place.node] ?? {};
  const { y, text, routes, label } = place;
  const element = draw(svg, "g", {
    class: `node ${kind} ${kindOf(routes)}`,
    role: "button",
    tabindex: -1,
    "data-node": place.node,
    "aria-label": label,
    "aria-pressed": state.nodes.includes(place.node),
  });
  draw(element, "rect", { x: left + 1, y: y - 10, width: right - left - 2, height: 20, rx: 10 });
  if (kind === "gene") {
    write(element, (left + right) / 2, y + 4.5, text, "middle");
  } else if (kind === "phenotype") {
    draw(element, "circle", { cx: left + 8, cy: y, r: 7 });
    write(element, left + 20, y + 4.5, text);
  } else {
    draw(element, "circle", { cx: right - 4, cy: y, r: kind === BUNDLE ? 2 : 4 });
    write(element, right - 14, y + 4.5, text, "end");
  }
  const lines = [label, about, counted(routes.length, "path")];
  return Object.assign(place, { element, about: lines.filter(Boolean).join("\n") });
}

function traceOnHover(svg, marks) {
  const tooltip = document.getElementById("tooltip");
  const trace = (mark, { clientX: x = 0, clientY: y = 0 } = {}) => {
    const routes = new Set(mark?.routes);
    for (const other of marks) {
      other.element.classList.toggle(
        "traced",
        other.routes.some((route) => routes.has(route)),
      );
    }
    svg.classList.toggle("tracing", Boolean(mark));
    tooltip.hidden = !x;
    tooltip.textContent = mark?.about ?? "";
    tooltip.style.left = `${Math.min(x + 14, innerWidth - tooltip.offsetWidth)}px`;
    tooltip.style.top = `${y + 14}px`;
  };
  for (const mark of marks) {
    mark.element.addEventListener("pointerenter", (event) => trace(mark, event));
    mark.element.addEventListener("pointerleave", () => trace(null));
    if (!mark.label) continue; // In SVG, a listener for focus would make a link a stop for Tab.
    mark.element.addEventListener("blur", () => trace(null));
    mark.element.addEventListener(
      "focus",
      () => mark.element.matches(":focus-visible") && trace(mark),
    );
  }
  trace(null);
}

/** The network is one stop for Tab. Arrows move up and down a column, or along a path. */
function takeKeys(columns, pick) {
  const named = columns.map((places) => places.filter(({ label }) => label));
  const rest = (place) =>
    named.flat().forEach((each) => (each.element.tabIndex = each === place ? 0 : -1));
  named.forEach((places, c) =>
    places.forEach((place, i) => {
      const along = place.routes[0].stops.map((stop) => stop.place);
      const moves = {
        ArrowUp: places[i - 1],
        ArrowDown: places[i + 1],
        ArrowLeft: along.slice(0, c).findLast(({ label }) => label),
        ArrowRight: along.slice(c + 1).find(({ label }) => label),
      };
      place.element.addEventListener("focus", () => rest(place));
      place.element.addEventListener("click", () => pick(place));
      place.element.addEventListener("keydown", (event) => {
        if (event.altKey || !(event.key in moves || ["Enter", " "].includes(event.key))) return;
        event.preventDefault();
        if (event.key in moves) moves[event.key]?.element.focus();
        else pick(place);
      });
    }),
  );
  rest(named[0][0]);
}

/** Draw `routes` from `arrange`. Choosing a node calls `pick` with its place. */
function drawNetwork(svg, routes, available, pick) {
  svg.replaceChildren();
  if (!routes.length) {
    write(svg, 0, 30, "No path matches.");
    return resize(svg, available, 50);
  }
  addStops(routes);
  const { columns, height } = layOut(routes);
  resize(svg, spread(columns, available), height);
  const links = columns.slice(1).flatMap((_, c) => drawLinks(svg, routes, columns, c));
  const nodes = columns.flatMap((places, c) => {
    const assays = new Set(places.flatMap(({ node }) => data.nodes[node]?.assay ?? []));
    const title = c ? [...assays].join(", ") : "SNP";
    write(svg, (places.left + places.right) / 2, 14, title.toUpperCase(), "tick middle");
    return places.filter(({ label }) => label).map((place) => drawNode(svg, place, places));
  });
  traceOnHover(svg, [...links, ...nodes]);
  takeKeys(columns, pick);
}
