// Replaces the static figures and tables of a report with Plotly and DataTables versions.
// html.py stores the libraries and data in `data-payload` attributes, as base64 of gzip.
// Text from users is only ever inserted as text nodes or through an escaping function.

const PAGE_LENGTH = 15;
const MINUS = "\u2212";
const MISSING = "\u2013";
const PLOT_CONFIG = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"]],
};

async function decodePayload(element) {
  const binary = atob(element.dataset.payload);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).text();
}

function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function createSelect(labels, name) {
  const options = labels.map((label) => createElement("option", {}, label));
  return createElement("select", { name }, ...options);
}

function createLabel(text, control) {
  return createElement("label", {}, `${text} `, control);
}

function escapeMarkup(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

const [styleSheet, tableSource, plotSource, templateSource] = await Promise.all(
  ["datatables-css", "datatables-js", "plotly-js", "plotly-template"].map((id) =>
    decodePayload(document.getElementById(id)),
  ),
);
document.head.prepend(createElement("style", {}, styleSheet));
document.head.append(createElement("script", {}, plotSource));
const { jQuery } = await import(`data:text/javascript,${encodeURIComponent(tableSource)}`);
const DataTable = jQuery.fn.dataTable;
const template = JSON.parse(templateSource);

function drawPlot(element, { data, layout }) {
  return Plotly.react(element, data, { ...layout, template }, PLOT_CONFIG);
}

// Figures

/** Draws `scores` (a list per component), with menus for the axes and the colour. */
function drawPca(container, { components, yIndex, scores, samples, colorings, layout }) {
  const color = createSelect(colorings.map(({ name }) => name), "color");
  const [x, y] = ["x", "y"].map((name) => createSelect(components.map(({ name }) => name), name));
  y.selectedIndex = yIndex;
  const plot = createElement("div");
  const labels = [createLabel("Colour by", color), createLabel("x", x), createLabel("y", y)];
  container.append(createElement("div", { className: "controls" }, ...labels), plot);
  const draw = () => {
    const data = colorings[color.selectedIndex].traces.map(({ indices, ...trace }) => ({
      ...trace,
      x: indices.map((index) => scores[x.selectedIndex][index]),
      y: indices.map((index) => scores[y.selectedIndex][index]),
      text: indices.map((index) => samples[index]),
    }));
    const [xaxis, yaxis] = [x, y].map(({ selectedIndex }) => ({
      title: { text: components[selectedIndex].label },
    }));
    return drawPlot(plot, { data, layout: { ...layout, xaxis, yaxis, showlegend: true } });
  };
  container.addEventListener("change", draw);
  return draw();
}

async function activateFigure(image) {
  const specification = JSON.parse(await decodePayload(image));
  const container = createElement("div", { className: "plot" });
  image.after(container);
  image.hidden = true;
  await (specification.components ? drawPca : drawPlot)(container, specification);
}

const figureObserver = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      figureObserver.unobserve(target);
      activateFigure(target);
    }
  },
  { rootMargin: "300px" },
);
for (const image of document.querySelectorAll("img[data-payload]")) figureObserver.observe(image);

// Regions

const integerFormat = new Intl.NumberFormat("en");

function formatFdr(fdr) {
  return (fdr < 0.001 ? fdr.toExponential(1) : fdr.toFixed(3)).replace("-", MINUS);
}

function formatEffect(effect) {
  const magnitude = Math.abs(effect);
  const digits = magnitude < 0.01 ? magnitude.toPrecision(2) : magnitude.toFixed(2);
  return (effect < 0 ? MINUS : "+") + digits;
}

function formatLocation({ chrom, start, end }) {
  return `${chrom}:${integerFormat.format(start + 1)}-${integerFormat.format(end)}`;
}

function formatGenes(genes) {
  const names = genes.split(",");
  return names.slice(0, 2).join(", ") + (names.length > 2 ? ` and ${names.length - 2} more` : "");
}

/** Returns a DataTables column that sorts and searches by `data`, and shows `format(data)`. */
function defineColumn(title, data, format, options) {
  const display = (value) => (value === null || value === "" ? MISSING : format(value));
  const render = (value, type) => (type === "display" ? escapeMarkup(display(value)) : value);
  return { title: escapeMarkup(title), data, render, ...options };
}

function defineColumns({ columns, effectLabel, annotationTitles }) {
  const numeric = { type: "num", searchable: false };
  const location = {
    title: "Region",
    data: null,
    type: "num",
    className: "dt-left",
    render: {
      _: "genomeOrder",
      display: (row) => escapeMarkup(formatLocation(row)),
      filter: (row) => `${row.chrom}:${row.start + 1}-${row.end}`,
    },
  };
  const size = defineColumn("Size (bp)", "size", integerFormat.format, numeric);
  const annotations = Object.entries(annotationTitles).map(([name, title]) =>
    defineColumn(title, name, name === "genes" ? formatGenes : String, { type: "string" }),
  );
  return [
    ...(columns.chrom ? [location, size] : []),
    defineColumn(effectLabel, "effect", formatEffect, numeric),
    defineColumn("FDR", "fdr", formatFdr, numeric),
    ...annotations,
  ];
}

function createRows(columns) {
  const entries = Object.entries(columns);
  return columns.fdr.map((_, index) => {
    const row = { index };
    for (const [name, values] of entries) row[name] = values[index];
    if (columns.chrom) {
      row.end = row.start + row.size;
      row.genomeOrder = row.contigIndex * 2 ** 32 + row.start;
    }
    return row;
  });
}

/** Returns a Plotly figure of the region at `index`: a point for each sample, by group. */
function createStripPlot({ label, range, values }, index, { groups, samples }) {
  const data = groups.map(({ name, color, indices }) => ({
    type: "box",
    name,
    y: indices.map((sample) => values[index][sample]),
    text: indices.map((sample) => samples[sample]),
    hoveron: "points",
    hovertemplate: "%{text}: %{y}<extra></extra>",
    boxpoints: "all",
    pointpos: 0,
    jitter: 0.5,
    fillcolor: "rgba(0,0,0,0)",
    line: { color, width: indices.length > 5 ? 1 : 0 },
    marker: { color, size: samples.length > 30 ? 5 : 9 },
  }));
  const yaxis = { title: { text: label }, range, rangemode: "tozero" };
  const categoryarray = groups.map(({ name }) => name);
  const xaxis = { type: "category", categoryarray, range: [-0.5, groups.length - 0.5] };
  return { data, layout: { xaxis, yaxis, height: 260, showlegend: false } };
}

function showRegion(panel, row, explorer) {
  for (const plot of panel.querySelectorAll(".js-plotly-plot")) Plotly.purge(plot);
  const hasDetail = row.index < explorer.detailCount;
  const facts = [
    [explorer.effectLabel, row.effect === null ? MISSING : formatEffect(row.effect)],
    ["FDR", formatFdr(row.fdr)],
    ...Object.entries(explorer.annotationTitles).map(([name, title]) => [title, row[name]]),
    ...Object.entries(explorer.details).map(([title, values]) => [title, values[row.index]]),
  ].filter(([, text]) => text);
  const terms = facts.flatMap(([title, text]) => [
    createElement("dt", {}, title),
    createElement("dd", {}, text.replaceAll(/,(?=\D)/g, ", ")),
  ]);
  const plots = hasDetail ? explorer.measures.map(() => createElement("div")) : [];
  panel.replaceChildren(
    createElement("h3", {}, row.chrom ? formatLocation(row) : row.probe),
    createElement("dl", {}, ...terms),
    createElement("div", { className: "region-plots" }, ...plots),
    hasDetail ? "" : createElement("p", { className: "note" }, explorer.missingDetailNote),
  );
  plots.forEach((plot, index) =>
    drawPlot(plot, createStripPlot(explorer.measures[index], row.index, explorer)),
  );
  panel.scrollIntoView({ block: "nearest" });
}

/** Returns the controls that filter a table, and a function that makes their row predicate. */
function createFilters({ directionLabels }) {
  const direction = createSelect(["all", ...directionLabels], "direction");
  const [minEffect, maxFdr] = ["min_effect", "max_fdr"].map((name) =>
    createElement("input", { type: "number", name, min: 0, step: "any" }),
  );
  const controls = createElement(
    "div",
    { className: "controls" },
    createLabel("Direction", direction),
    createLabel("Minimum absolute effect", minEffect),
    createLabel("Maximum FDR", maxFdr),
  );
  const createPredicate = () => {
    const sign = [0, 1, -1][direction.selectedIndex];
    const [effectLimit, fdrLimit] = [minEffect.valueAsNumber, maxFdr.valueAsNumber];
    // A comparison with the NaN of an empty input is false, so that input excludes no row.
    return (_, { effect, fdr }) =>
      (sign === 0 || sign * effect > 0) && !(Math.abs(effect) < effectLimit || fdr > fdrLimit);
  };
  return { controls, createPredicate };
}

async function activateExplorer(container) {
  const explorer = JSON.parse(await decodePayload(container));
  const { controls, createPredicate } = createFilters(explorer);
  const element = createElement("table", { className: "hover" });
  const panel = createElement("div", { className: "region-detail" });
  const note = createElement("p", { className: "note" }, explorer.note);
  container.replaceChildren(createElement("h3", {}, "Regions"), note, element, panel);
  const table = new DataTable(element, {
    data: createRows(explorer.columns),
    columns: defineColumns(explorer),
    order: [],
    autoWidth: false,
    pageLength: PAGE_LENGTH,
    searchDelay: explorer.columns.fdr.length > 10000 ? 300 : 0,
    layout: { topStart: "search", topEnd: controls },
    language: {
      search: "Search",
      searchPlaceholder: "gene, context or contig",
      entries: { _: "regions", 1: "region" },
    },
    createdRow: (row) => (row.tabIndex = 0),
  });
  controls.addEventListener("input", () => table.search.fixed("filters", createPredicate()).draw());
  table.on("click keydown", "tbody tr", function (event) {
    const row = table.row(this).data();
    if (!row || (event.type === "keydown" && event.key !== "Enter")) return;
    table.$("tr.current").removeClass("current");
    this.classList.add("current");
    showRegion(panel, row, explorer);
  });
}

for (const element of document.querySelectorAll("table.sortable")) {
  element.parentElement.classList.remove("table");
  new DataTable(element, {
    order: [],
    autoWidth: false,
    paging: false,
    layout: { topStart: "search", topEnd: "info", bottomStart: null },
    language: { search: "Search", info: "_TOTAL_ rows", infoEmpty: "0 rows" },
  });
  element.parentElement.classList.add("table");
}
for (const container of document.querySelectorAll(".explorer")) await activateExplorer(container);
document.body.dataset.ready = "true";
