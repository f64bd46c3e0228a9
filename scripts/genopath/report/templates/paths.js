// One set of filters drives the network and the table of paths.

const PRINTED_CARDS = 6;

/** In lower case, with a space wherever names differ only by punctuation, as in total_fat. */
function plain(text) {
  return text
    .toLowerCase()
    .replace(/[\s_:,]+/g, " ")
    .replace(/\bchr (?=\w)/g, "chr");
}

/** Whether `text` has every word of `query`. A chromosome must match whole: chr1 is not chr11. */
function finds(query, text) {
  const whole = (word) => (/^chr(\d+|[ivxy]+)$/.test(word) ? ` ${word} ` : word);
  return plain(query)
    .split(" ")
    .every((word) => text.includes(whole(word)));
}

function passes(path) {
  const kinds = { gene: path.direction !== "direct", [path.direction]: true };
  return (
    finds(state.text, path.text) &&
    ["", data.nodes[path.nodes.at(-1)].label].includes(state.phenotype) &&
    (!state.kind || kinds[state.kind]) &&
    path.score >= Number(state.score) &&
    state.nodes.every((node) => path.nodes.includes(node))
  );
}

function explorePaths(section) {
  const [form, tally, svg, printed] = ["form", "#tally", "#network", ".printed"].map((s) =>
    section.querySelector(s),
  );
  const fields = form.elements;
  const rows = [...section.querySelector("#path-table").tBodies[0].rows];
  const paths = data.paths.map((path, i) => {
    const names = path.nodes.flatMap((node) => [data.nodes[node].label, data.nodes[node].about]);
    return {
      ...path,
      row: rows[i],
      text: plain(["", ...names, rows[i].querySelector(".near")?.textContent, ""].join(" ")),
    };
  });
  let shown = paths;

  /** A node's filter adds to the others. A bundle of SNPs stands for the rest of its paths. */
  function pick({ node, routes: [{ path }] }) {
    const toggled = (nodes) =>
      nodes.includes(node) ? nodes.filter((n) => n !== node) : [...nodes, node];
    const rest = path.direction === "direct" ? path.nodes.slice(1) : genesOf(path);
    if (node !== BUNDLE) change({ nodes: toggled(state.nodes) });
    else {
      const kind = path.direction === "direct" ? "direct" : state.kind;
      change({ nodes: [...new Set([...state.nodes, ...rest])], kind, everything: true });
    }
    reveal(form, svg.querySelector(`[data-node="${node}"]`) ?? svg.querySelector(".node"));
  }

  /** Each filter in force, as a button that drops it. */
  function chips() {
    const words = {
      text: `“${state.text}”`,
      phenotype: state.phenotype,
      kind: fields.kind.selectedOptions[0].text,
      score: `score ≥ ${state.score}`,
    };
    const filters = [
      ...Object.keys(words)
        .filter((key) => state[key] !== NO_FILTERS[key])
        .map((key) => [words[key], { [key]: NO_FILTERS[key] }]),
      ...state.nodes.map((node) => [
        data.nodes[node].label,
        { nodes: state.nodes.filter((n) => n !== node) },
      ]),
    ];
    return filters.map(([text, without]) => {
      const chip = make(
        "button",
        { class: "chip", type: "button", title: "Drop this filter" },
        text,
      );
      chip.addEventListener("click", () => {
        change(without);
        tally.focus({ preventScroll: true });
      });
      return chip;
    });
  }

  function showNetwork() {
    const brief = arrange(shown, false);
    const routes = state.everything ? arrange(shown, true) : brief;
    const left = shown.length - routes.length;
    const label = fields.everything.parentElement;
    label.hidden = brief.filter(({ bundled }) => !bundled).length === shown.length;
    label.lastElementChild.textContent = left ? `(${counted(left, "is", "are")} left out)` : "";
    drawNetwork(svg, routes, roomIn(section), pick);
  }

  watchWithWidth(Object.keys(NO_FILTERS), () => {
    for (const key of ["text", "phenotype", "kind", "score"]) fields[key].value = state[key];
    fields.everything.checked = state.everything;
    fields.lowest.value = state.score;
    paths.forEach((path) => (path.row.hidden = !passes(path)));
    shown = paths.filter(({ row }) => !row.hidden);
    const filters = chips();
    const size = counted(paths.length, "path");
    tally.replaceChildren(
      filters.length ? `${shown.length.toLocaleString("en")} of ${size}, filtered by ` : size,
      ...filters,
    );
    showNetwork();
  });
  section.addEventListener("input", ({ target }) =>
    change({ [target.name]: target.type === "checkbox" ? target.checked : target.value }, target),
  );
  fields.clear.addEventListener("click", () => change(NO_FILTERS));
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("beforeprint", () => {
    const leading = shown.filter(
      ({ direction }, i) => i < PRINTED_CARDS || direction === "mediated",
    );
    const keys = new Set(
      [state.card, ...leading.map(({ row }) => row.dataset.card)].filter(Boolean),
    );
    printed.firstElementChild.replaceChildren(
      ...[...keys].map((key) => evidenceCard(key, PRINT_WIDTH)),
    );
  });
}

document.querySelectorAll("section#paths").forEach(explorePaths);
