// One dataset's charts. Each function takes its data and the chosen learners, as { index, name }, and returns elements.

// Makes an element. Children that are strings become text, so users' names are never read as markup.
function make(tag, attributes, ...children) {
  const drawn = ["svg", "path", "circle", "text"].includes(tag);
  const element = drawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const remark = (...sentences) => make("p", { class: "note" }, sentences.filter(Boolean).join(" "));
const panel = (title, content, kind = "") => make("figure", { class: kind }, make("figcaption", {}, make("b", {}, title)), content);

// A square chart from `low` to `high` on both axes. `draw` is given the functions from values to pixels.
function chart(xLabel, yLabel, low, high, draw) {
  const x = (value) => 62 + (230 * (value - low)) / (high - low);
  const y = (value) => 238 - (230 * (value - low)) / (high - low);
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = power * [1, 2, 5, 10].find((factor) => (high - low) / (factor * power) <= 5.01);
  const ticks = Array.from({ length: 6 }, (_, i) => (Math.ceil(low / step) + i) * step).filter((tick) => tick <= high + step / 1e6);
  const label = (tick) => tick.toLocaleString("en", { maximumSignificantDigits: 6, notation: step >= 1000 ? "compact" : "standard" });
  return make(
    "svg",
    { class: "chart", viewBox: "0 0 300 280", role: "img", "aria-label": `${yLabel} against ${xLabel}` },
    ticks.flatMap((tick) => [
      make("path", { class: "frame", d: `M${x(tick)} ${y(low)}V${y(high)}M${x(low)} ${y(tick)}H${x(high)}` }),
      make("text", { x: x(tick), y: 254, "text-anchor": "middle" }, label(tick)),
      make("text", { x: 56, y: y(tick) + 4, "text-anchor": "end" }, label(tick)),
    ]),
    make("text", { x: 177, y: 274, "text-anchor": "middle" }, xLabel),
    make("text", { transform: "translate(14 123) rotate(-90)", "text-anchor": "middle" }, yLabel),
    draw(x, y),
  );
}

function curveCharts({ curves, classes, drawn, grid, repeats }, learners, position, colours) {
  const shown = learners.filter(({ index }) => curves[index]?.[position]);
  if (!shown.length) return [];
  const look = (i) => ({ stroke: colours[i % colours.length], "stroke-dasharray": ["none", "7 3", "2 2", "9 3 2 3"][i % 4] });
  // Precision does not change linearly between two points, so that curve is drawn in steps, as its area is summed.
  const lines = (kind) => (x, y) =>
    shown.map(({ index }, i) => {
      const steps = curves[index][position][kind];
      let [across, up, d] = [0, 0, `M${x(0)} ${y(kind === "roc" ? 0 : steps[1] / grid)}`];
      for (let at = 0; at < steps.length; at += 2) {
        [across, up] = [across + steps[at], up + steps[at + 1]];
        d += kind === "roc" ? `L${x(across / grid)} ${y(up / grid)}` : `V${y(up / grid)}H${x(across / grid)}`;
      }
      return make("path", { d, ...look(i) });
    });
  const without = learners.filter((learner) => !shown.includes(learner)).map(({ name }) => name);
  return [
    make(
      "div",
      { class: "panels" },
      panel("ROC curve", chart("False positive rate", "True positive rate", 0, 1, lines("roc"))),
      panel("Precision-recall curve", chart("Recall", "Precision", 0, 1, lines("pr"))),
    ),
    make("p", { class: "key" }, shown.map(({ name }, i) => make("span", {}, make("svg", {}, make("path", { d: "M0 5H32", ...look(i) })), name))),
    remark(
      `Class “${classes[drawn[position]]}” against the rest, from all test rows${repeats > 1 ? " of the first repeat" : ""} together.`,
      "The area under such a curve can differ from a score that is a mean over folds.",
      without.length && `There is no curve for ${without.join(", ")}.`,
    ),
  ];
}

function matrixCharts({ matrices, classes, repeats, weighted }, learners) {
  const numbered = classes.join("").length > 36 && classes.some((name) => name.length > 3);
  const row = (counts, actual) => {
    const total = counts.reduce((sum, count) => sum + Number(count), 0) || 1;
    const cell = (count, predicted) =>
      make("td", { style: `--share:${(45 * count) / total}%;--hue:var(--${actual === predicted ? "accent" : "alert"})` }, count);
    return make("tr", {}, make("th", { class: "text" }, numbered ? `${actual + 1}. ${classes[actual]}` : classes[actual]), counts.map(cell));
  };
  const heading = () => make("tr", {}, make("th", { class: "text" }, "Actual"), classes.map((name, i) => make("th", {}, numbered ? `${i + 1}` : name)));
  const table = (matrix) => make("div", { class: "scroll" }, make("table", {}, make("thead", {}, heading()), make("tbody", {}, matrix.map(row))));
  const panels = learners.filter(({ index }) => matrices[index]).map(({ index, name }) => panel(name, table(matrices[index]), "matrix"));
  if (!panels.length) return [];
  return [
    make("h3", {}, "Confusion matrices"),
    remark(
      "A row is an actual class, and a column a predicted one.",
      repeats > 1 && `The counts are means over ${repeats} repeats.`,
      weighted && "Rows count by their weights.",
    ),
    make("div", { class: "panels" }, panels),
  ];
}

function scatterCharts({ points, className, sample, repeats }, learners) {
  const shown = learners.filter(({ index }) => points[index]?.[0].length);
  if (!shown.length) return [];
  const values = shown.flatMap(({ index }) => points[index].flat());
  const [least, most] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  const margin = (most - least) / 30 || 1;
  const [low, high] = [least - margin, most + margin];
  const dots = ([actual, predicted]) => (x, y) => [
    make("path", { d: `M${x(low)} ${y(low)}L${x(high)} ${y(high)}`, stroke: "gray", style: "stroke-width:1" }),
    ...actual.map((value, i) => make("circle", { cx: x(value), cy: y(predicted[i]), r: 2.2 })),
  ];
  return [
    make("h3", {}, `Predicted against actual values of “${className}”`),
    remark(
      `On the diagonal, a prediction is right. A dot is a test row${repeats > 1 ? " of the first repeat" : ""}.`,
      shown.some(({ index }) => points[index][0].length === sample) && `${sample} rows are shown, spread evenly over the actual values.`,
    ),
    make("div", { class: "panels" }, shown.map(({ index, name }) => panel(name, chart("Actual", "Predicted", low, high, dots(points[index]))))),
  ];
}
