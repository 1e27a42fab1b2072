// The Explore view. It chooses among cells that the report has formatted; runner/report/explorer/ makes its data.

const control = (name) => document.getElementById(`x-${name}`);
const packed = Uint8Array.from(atob(control("data").textContent), (letter) => letter.charCodeAt(0));
const data = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"))).json();

const checked = (kind) => [...control(kind).querySelectorAll("input:checked")].map((box) => Number(box.value));
const chosenLearners = () => [...new Set([data.baseline, ...checked("learners")])];
const chosenMetric = () => data.metrics[control("metric").selectedIndex];

// Takes the chosen learners' cells from a row. Bold goes to the best of these, and to any that prints the same.
function shownRow(name, { cells, best }, withSpread) {
  const chosen = chosenLearners().map((learner) => cells[learner]);
  const printed = ([text, , value]) => (value === null ? NaN : Number(text.replaceAll(",", "")));
  const known = chosen.map(printed).filter((value) => !Number.isNaN(value));
  const top = best && known.length > 1 ? Math[best](...known) : NaN;
  const shown = (cell) => ({ text: cell[0], mark: cell[1], value: cell[2], spread: withSpread ? cell[3] : "", bold: printed(cell) === top });
  return { name, cells: chosen.map(shown) };
}

// Averages some datasets. A learner that lacks a score on one of them has no mean, which could not be compared.
function meanRow(metric, datasets) {
  const format = { minimumFractionDigits: metric.meanDigits, maximumFractionDigits: metric.meanDigits };
  const cells = data.learners.map((_, learner) => {
    const values = datasets.map((dataset) => metric.rows[dataset].cells[learner][2]);
    const mean = values.reduce((sum, value) => sum + value) / values.length;
    return values.includes(null) ? ["–", "", null, ""] : [mean.toLocaleString("en", format), "", mean, ""];
  });
  return shownRow(sameInAll(`Mean of these ${datasets.length}`), { cells, best: metric.higherIsBetter ? "max" : "min" });
}

function chosenTable() {
  const [metric, learners, datasets] = [chosenMetric(), chosenLearners(), checked("datasets")];
  const body = datasets.map((dataset) => ({ ...shownRow(data.datasets[dataset], metric.rows[dataset], control("spread").checked), dataset }));
  const whole = datasets.length === data.datasets.length;
  const means = !whole && datasets.length > 1 && metric.meanDigits !== null ? [meanRow(metric, datasets)] : [];
  const footer = whole ? metric.footer.map((row) => shownRow(row.name, row)) : means;
  const ranked = learners.length < data.learners.length && footer.some(({ name }) => name.text.includes("rank"));
  const more = [
    body.some(({ cells }) => cells.some(({ spread }) => spread)) && " After each score stands its standard deviation over the folds.",
    ranked && " Ranks include the learners that are not shown.",
  ].filter(Boolean).join("");
  const caption = Object.fromEntries(Object.entries(metric.caption).map(([format, text]) => [format, text + more]));
  return { caption, note: metric.note, columns: [sameInAll("Dataset"), ...learners.map((learner) => data.learners[learner])], body, footer };
}

function cellElement({ text, mark, value, spread, bold }) {
  const content = [bold ? make("b", {}, text) : text, spread && make("span", { class: "spread" }, ` ± ${spread}`), make("sup", {}, mark)];
  return make("td", { "data-sort": value }, content);
}

function tableElement(headings, body, footer = []) {
  const heading = (text, i) => make("th", { scope: "col", class: i ? "marked" : "text" }, text);
  return make("table", {}, make("thead", {}, make("tr", {}, headings.map(heading))), make("tbody", {}, body), make("tfoot", {}, footer));
}

function showTable() {
  const { caption, note, columns, body, footer } = chosenTable();
  const line = ({ name, cells, dataset }) => {
    const opener = dataset === undefined ? name.text : make("button", { value: dataset, title: "Look at this dataset" }, name.text);
    return make("tr", {}, make("th", { class: "text" }, opener), cells.map(cellElement));
  };
  const table = tableElement(columns.map(({ text }) => text), body.map(line), footer.map(line));
  const figure = control("table");
  figure.querySelector("figcaption").textContent = caption.text;
  figure.querySelector(".scroll").replaceChildren(table);
  figure.querySelector(".note").textContent = note.text;
  control("meaning").textContent = chosenMetric().description.replace(/^(.)(.*)/, (_, first, rest) => `${first.toUpperCase()}${rest}.`);
  control("status").textContent = "";
  control("copied").hidden = true;
  makeSortable(table);
  watcher.unobserve(figure);
  watcher.observe(figure);
}

function showDataset() {
  const [metric, dataset] = [chosenMetric(), control("dataset").selectedIndex];
  const charts = data.charts[dataset];
  const learners = chosenLearners().map((index) => ({ index, name: data.learners[index].text }));
  const { cells } = shownRow(null, metric.rows[dataset], true);
  const lines = cells.map((cell, i) => make("tr", {}, make("th", { class: "text" }, learners[i].name), cellElement(cell)));
  const heading = metric.heading.text + (cells.some(({ spread }) => spread) ? " ± SD over the folds" : "");
  const scores = make("figure", { class: "table" }, make("div", { class: "scroll", style: "overflow:auto" }, tableElement(["Learner", heading], lines)));
  const curves = charts.curves ? curveCharts(charts, learners, control("class").selectedIndex, data.colours) : [];
  const drawn = charts.points ? scatterCharts(charts, learners) : [...curves, ...matrixCharts(charts, learners)];
  control("class").parentElement.hidden = !charts.curves?.some((each) => each?.some(Boolean));
  control("charts").replaceChildren(scores, ...(drawn.length ? drawn : [remark("There are no predictions to draw for these learners.")]));
}

function chooseDataset(dataset) {
  const { drawn = [], classes } = data.charts[dataset];
  control("dataset").selectedIndex = dataset;
  control("class").replaceChildren(...drawn.map((label) => new Option(classes[label])));
  showDataset();
}

async function copy(format) {
  const table = chosenTable();
  const order = [...control("table").querySelectorAll("tbody button")].map((button) => Number(button.value));
  table.body.sort((a, b) => order.indexOf(a.dataset) - order.indexOf(b.dataset));
  const box = control("copied");
  box.value = formatTable(table, format);
  try {
    await navigator.clipboard.writeText(box.value);
    control("status").textContent = "Copied.";
  } catch {
    control("status").textContent = "The browser does not let the page copy. The table is selected below.";
    box.hidden = false;
    box.select();
  }
}

function showAll() {
  showTable();
  showDataset();
}

for (const kind of ["learners", "datasets"]) {
  const labels = data[kind].map(({ text }, index) => {
    const fixed = kind === "learners" && index === data.baseline;
    const box = make("input", { type: "checkbox", value: index });
    Object.assign(box, { checked: fixed || kind === "datasets" || data.chosen.includes(index), disabled: fixed });
    return make("label", {}, box, fixed ? `${text} (baseline)` : text);
  });
  control(kind).lastElementChild.append(...labels.sort((a, b) => b.firstChild.disabled - a.firstChild.disabled));
  control(kind).querySelector("legend").addEventListener("click", ({ target }) => {
    if (!target.value) return;
    for (const box of control(kind).querySelectorAll("input:enabled")) box.checked = target.value === "all";
    showAll();
  });
}
control("metric").append(...data.metrics.map(({ name, heading }) => new Option(heading.text, name)));
control("dataset").append(...data.datasets.map(({ text }) => new Option(text)));
control("metric").form.addEventListener("change", showAll);
control("spread").addEventListener("change", showTable);
control("class").addEventListener("change", showDataset);
control("dataset").addEventListener("change", ({ target }) => chooseDataset(target.selectedIndex));
control("copy").addEventListener("click", ({ target }) => target.value && copy(target.value));
control("table").addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  chooseDataset(Number(target.value));
  control("closer").scrollIntoView();
});
chooseDataset(0);
showTable();
document.getElementById("explore").hidden = false;
