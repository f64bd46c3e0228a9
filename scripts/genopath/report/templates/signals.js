// One phenotype at a time: its Manhattan and Q–Q plots, and a regional plot of each signal.

const PRINTED_SCANS = 10;
const LANE = 25; // of the gene track, in pixels
const NAMED_LANES = 4;

function manhattanPlot(scan, width) {
  return plot(`Manhattan plot of ${scan.name}`, width, (svg) => {
    const box = { left: 34, right: width - 6, top: 40, bottom: 200 };
    const [x, y] = panel(svg, box, [0, 1], [0, scan.top]);
    const level = (value) => y((value / data.grid.levels) * scan.top);
    write(svg, 0, 13, "−log₁₀ p");
    draw(svg, "path", { class: "limit", d: `M${box.left},${y(scan.line)}H${box.right}` });
    scan.runs.forEach((runs, stripe) => {
      const points = runs.map(([at, low, high]) => [
        x(at / data.grid.columns),
        level(low),
        level(high),
      ]);
      dots(svg, points, `stripe${stripe}`, width < 500 ? 2.5 : 3.5);
    });
    let free = 0;
    for (const [name, start, length] of data.genome.chromosomes) {
      const [middle, half] = [x(start + length / 2), widthOf(name, "11px") / 2];
      if (middle - half < free) continue;
      write(svg, middle, box.bottom + 17, name, "tick middle");
      free = middle + half + 3;
    }
    write(svg, (box.left + box.right) / 2, box.bottom + 35, data.genome.title, "middle");
    const numbered = [];
    for (const { place, number } of scan.signals) {
      draw(svg, "path", { class: "lead", d: `M${x(place)},38l-4,-7h8z` });
      if (numbered.some((other) => Math.abs(other - x(place)) < 12)) continue;
      write(svg, x(place), 28, number, "middle small");
      numbered.push(x(place));
    }
    return 242;
  });
}

function qqPlot(scan, width) {
  return plot(`Q–Q plot of ${scan.name}`, width, (svg) => {
    const [[most, , , highest]] = scan.qq;
    const box = { left: 34, right: width - 8, top: 40, bottom: 200 };
    const [x, y] = panel(svg, box, [0, most * 1.05], [0, Math.max(scan.top, highest)]);
    const line = (column) => scan.qq.map((point) => [x(point[0]), y(point[column])]);
    write(svg, 0, 13, "Observed −log₁₀ p");
    write(svg, box.right, 13, `λ = ${scan.lambda}`, "strong end");
    draw(svg, "path", { class: "band", d: `M${[...line(2), ...line(3).reverse()].join("L")}z` });
    draw(svg, "path", { class: "axis", d: `M${x(0)},${y(0)}L${x(most)},${y(most)}` });
    dots(svg, line(1), "stripe0", 3.5);
    xAxis(svg, box, [0, most * 1.05], "Expected −log₁₀ p");
    return 242;
  });
}

/** Genes in lanes from `top` down, and the height that they take. Those listed first are named. */
function drawGenes(svg, genes, x, top, width) {
  const lanes = Array.from({ length: NAMED_LANES }, () => []);
  const short = shortNames(
    genes.map(([name]) => name),
    20,
  );
  const unnamed = [];
  for (const [name, start, end, isCandidate] of genes) {
    const [left, right] = [x(start), Math.max(x(end), x(start) + 2)];
    const half = widthOf(short.get(name), isCandidate ? "600 11px" : "11px") / 2 + 3;
    const middle = Math.min(Math.max((left + right) / 2, half), width - half);
    const span = [Math.min(left, middle - half), Math.max(right, middle + half)];
    const lane = lanes.findIndex((taken) => taken.every(([a, b]) => b < span[0] || a > span[1]));
    const style = isCandidate ? "candidate" : "tick";
    const bar = draw(svg, "rect", { class: style, x: left, width: right - left, height: 4 });
    draw(bar, "title", {}, name);
    if (lane < 0) {
      unnamed.push(bar);
      continue;
    }
    lanes[lane].push(span);
    bar.setAttribute("y", top + lane * LANE + 14);
    write(svg, middle, top + lane * LANE + 11, short.get(name), `${style} middle small`);
  }
  const height = lanes.filter((taken) => taken.length).length * LANE;
  unnamed.forEach((bar) => bar.setAttribute("y", top + height + 2));
  return height + (unnamed.length ? 12 : 0);
}

function drawLdKey(svg, right) {
  write(svg, right - 206, 12, "r² with the lead", "tick end");
  for (let fifth = 0; fifth < 5; fifth++) {
    const left = right - 190 + fifth * 40;
    dots(svg, [[left - 6, 8]], `ld${fifth}`, 7);
    write(svg, left, 12, fifth ? `≥0.${2 * fifth}` : "<0.2", "tick small");
  }
}

function regionPlot(scan, signal, width) {
  return plot(`Signal ${signal.number} of ${scan.name}`, width, (svg) => {
    const box = { left: 34, right: width - 12, bottom: 18 };
    const x = scale([0, data.grid.steps], [box.left, box.right]);
    const [from, to] = signal.credible.map(x);
    const short = shortNames(
      signal.tracks.map(({ name }) => name),
      width / 12,
    );
    drawLdKey(svg, width);
    signal.tracks.forEach((track, i) => {
      const title = write(svg, 0, box.bottom + 22, short.get(track.name), "strong");
      const note = track.note || (i ? "" : "−log₁₀ p");
      const fits = widthOf(short.get(track.name), "600 12px") + widthOf(note) < width - 20;
      draw(title, "tspan", { class: "tick", ...(fits ? { dx: 8 } : { x: 0, dy: 14 }) }, note);
      box.top = box.bottom + (fits ? 32 : 46);
      box.bottom = box.top + (i ? 52 : 100);
      const band = { x: from - 3, y: box.top, width: to - from + 6, height: box.bottom - box.top };
      draw(svg, "rect", { class: "band", ...band });
      const [, y] = panel(svg, box, [0, 1], [0, 1.08 * Math.max(3, ...track.y)]);
      const points = signal.x.map((at, j) => [x(at), y(track.y[j])]);
      for (let fifth = 0; fifth < 5; fifth++) {
        dots(
          svg,
          points.filter((_, j) => signal.ld[j] === fifth),
          `ld${fifth}`,
          5.5,
        );
      }
      draw(svg, "path", { class: "lead", d: `M${points[signal.lead]}m0,-6l5,6l-5,6l-5,-6z` });
    });
    if (signal.genes.length) {
      box.bottom += 8 + drawGenes(svg, signal.genes, x, box.bottom + 8, width);
      draw(svg, "path", { class: "axis", d: `M${box.left},${box.bottom}H${box.right}` });
    }
    xAxis(svg, box, signal.window, signal.axis);
    return box.bottom + 42;
  });
}

function candidateList(candidates) {
  const items = candidates.map(([name, standing, card]) => {
    const opens = card in data.cards;
    const gene = opens ? make("button", { class: "link", "data-card": card }, name) : name;
    const style = /called|locus/.test(standing) ? "local" : "";
    return make(
      "li",
      {},
      make("span", { class: style }, gene),
      " ",
      make("span", { class: "note" }, standing),
    );
  });
  return make("div", {}, make("h4", {}, "Candidates"), make("ol", {}, ...items));
}

function signalCard(scan, signal, width) {
  const beside = width > 800 && signal.candidates.length;
  return make(
    "article",
    { class: "signal", tabindex: -1, "data-number": signal.number },
    make("h3", {}, `${scan.name}, signal ${signal.number}: ${signal.title}`),
    make(
      "p",
      { class: "note" },
      signal.text,
      signal.undrawn &&
        ` The farthest ${counted(signal.undrawn, "gene is", "genes are")} not drawn.`,
    ),
    make(
      "div",
      { class: "beside" },
      signal.tracks && regionPlot(scan, signal, beside ? width - 300 : width),
      signal.candidates.length && candidateList(signal.candidates),
    ),
  );
}

function scanPlots(scan, width) {
  const [wide, narrow] = width > 600 ? [width - 256, 230] : [width, Math.min(width, 280)];
  return [
    make("h3", {}, scan.name, " ", make("span", { class: "note" }, scan.source)),
    make("div", { class: "beside" }, manhattanPlot(scan, wide), qqPlot(scan, narrow)),
    ...scan.signals.map((signal) => signalCard(scan, signal, width)),
  ];
}

for (const section of document.querySelectorAll("section#signals")) {
  const [menu, holder, printed] = ["select", "#scan", ".printed"].map((s) =>
    section.querySelector(s),
  );
  menu.addEventListener("input", () => change({ scan: menu.selectedIndex }, menu));
  watchWithWidth(["scan"], () => {
    menu.selectedIndex = state.scan;
    holder.replaceChildren(...scanPlots(data.scans[state.scan], roomIn(section)));
  });
  document.addEventListener("click", (event) => {
    const link = event.target.closest("[data-signal]");
    if (!link) return;
    const [phenotype, number] = link.dataset.signal.split(",").map(Number);
    const scan = data.scans.findIndex((each) => each.phenotype === phenotype);
    event.preventDefault();
    change({ scan: scan < 0 ? state.scan : scan, card: null });
    reveal((scan >= 0 && holder.querySelector(`[data-number="${number}"]`)) || section);
  });
  addEventListener("beforeprint", () => {
    const scans = new Set([data.scans[state.scan], ...data.scans].slice(0, PRINTED_SCANS));
    printed.replaceChildren(...[...scans].flatMap((scan) => scanPlots(scan, PRINT_WIDTH)));
  });
}
