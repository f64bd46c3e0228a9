// The card that holds a path's or a cause's evidence.

const PANEL_HEIGHT = 225;
const TEST_COLUMNS = { effect: "Effect", p: "p", score: "Score", q: "q", sex: "p, by sex" };

/** One link's group means, within `box`. */
function drawMeans(svg, box, means, short) {
  const middle = (box.left + box.right) / 2;
  const title = write(svg, box.left - 32, box.top - 16, short.get(means.y), "strong");
  draw(title, "tspan", { class: "tick" }, ` (${means.unit})`);
  if (!means.series.length) {
    write(
      svg,
      box.left - 32,
      box.top + 30,
      `By ${short.get(means.x)}: not shown, for lack`,
      "tick",
    );
    write(svg, box.left - 32, box.top + 46, `of two groups of ${data.minGroup} samples.`, "tick");
    return;
  }
  const values = means.series.flatMap(({ points }) => points.flat());
  const limits = [Math.min(-0.5, ...values), Math.max(0.5, ...values)];
  const isShare = means.unit.startsWith("%");
  const [x, y] = panel(svg, box, [-0.5, means.groups.length - 0.5], isShare ? [0, 100] : limits);
  means.groups.forEach((group, i) => {
    write(svg, x(i), box.bottom + 18, group, "tick middle");
    write(svg, x(i), box.bottom + 32, `n=${means.sizes[i]}`, "tick middle small");
  });
  write(svg, middle - 12, box.bottom + 50, `${short.get(means.x)}, ${means.coding}`, "middle");
  means.series.forEach(({ name, points }, k) => {
    const [style, centres] = [`series${k % 6}`, points.map(([value], i) => [x(i), y(value)])];
    draw(svg, "path", { class: `trend ${style}`, d: `M${centres.join("L")}` });
    dots(
      svg,
      points.map(([, lower, upper], i) => [x(i), y(lower), y(upper)]),
      style,
      1.5,
    );
    dots(svg, centres, style, 8);
    if (means.series.length > 1)
      write(svg, centres.at(-1)[0] + 7, centres.at(-1)[1] + 4, name, style);
  });
}

function meansPlot(card, width) {
  const all = card.panels.map((number) => data.panels[number]);
  const most = Math.max(1, Math.floor(width / 225));
  const columns = Math.ceil(all.length / Math.ceil(all.length / most));
  const each = Math.min(width / columns, 360);
  const short = shortNames(
    all.flatMap(({ x, y }) => [x, y]),
    each / 11,
  );
  return plot(`Group means along ${card.title}`, each * columns, (svg) => {
    all.forEach((means, i) => {
      const [left, top] = [(i % columns) * each, Math.floor(i / columns) * PANEL_HEIGHT];
      const box = { left: left + 34, right: left + each - 22, top: top + 32, bottom: top + 165 };
      drawMeans(svg, box, means, short);
    });
    return Math.ceil(all.length / columns) * PANEL_HEIGHT;
  });
}

function testTable(tests) {
  const keys = Object.keys(TEST_COLUMNS).filter((key) => tests.some((test) => key in test));
  const row = (tag, test) =>
    make(
      "tr",
      {},
      make(tag, {}, test.name),
      ...keys.map((key) => make(tag, { class: "number" }, test[key])),
    );
  const head = make("thead", {}, row("th", { name: "Association", ...TEST_COLUMNS }));
  const body = make("tbody", {}, ...tests.map((test) => row("td", test)));
  return make("div", { class: "scroll" }, make("table", {}, head, body));
}

function evidenceCard(key, width) {
  const card = data.cards[key];
  const [style, verdict] = card.verdict ?? [];
  const signal = { href: "#signals", "data-signal": card.signal };
  return make(
    "article",
    { class: "card" },
    make("h3", {}, card.title, " ", verdict && make("span", { class: `badge ${style}` }, verdict)),
    ...card.text.map((text) => make("p", {}, text)),
    card.signal &&
      make(
        "p",
        { class: "screen" },
        make("a", signal, `See signal ${card.signal[1]} in its region`),
      ),
    card.panels.length && meansPlot(card, width),
    card.tests.length && testTable(card.tests),
  );
}

for (const dialog of document.querySelectorAll("dialog#evidence")) {
  const holder = dialog.querySelector("div");
  document.addEventListener("click", ({ target }) => {
    const opener = target.closest("[data-card]");
    // A click that ends a selection of text is not meant for the row.
    if (opener && (target.closest("button") || getSelection().isCollapsed)) {
      change({ card: opener.dataset.card });
    }
  });
  // Opening a card is a step of the history, so closing it is a step back.
  dialog.addEventListener("cancel", () => history.back());
  dialog.addEventListener(
    "click",
    ({ target }) => target.matches("dialog, .close") && history.back(),
  );
  watchWithWidth(["card"], () => {
    if (!state.card) return dialog.close();
    if (!dialog.open) dialog.showModal();
    holder.replaceChildren(evidenceCard(state.card, roomIn(holder)));
    dialog.scrollTop = 0;
  });
}
