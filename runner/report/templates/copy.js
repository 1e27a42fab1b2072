// The Explore view's table as LaTeX, Markdown or CSV.
//
// A table has `caption`, `note` and `columns`, and `body` and `footer`, whose rows have a `name` and `cells`. Users'
// text arrives already escaped for each format. A cell has `text`, `mark`, `spread` and `bold`, none of them users' text.

const sameInAll = (text) => ({ text, latex: text, markdown: text, csv: text });

function asLatex({ caption, note, columns, body, footer }) {
  const number = (text) => text.replaceAll("-", "$-$").replaceAll("–", "--").replaceAll("∞", "$\\infty$");
  const cell = ({ text, mark, spread, bold }) =>
    (bold ? `\\textbf{${number(text)}}` : number(text)) +
    (spread && ` $\\pm$ ${number(spread)}`) +
    (mark && `\\rlap{\\textsuperscript{${mark}}}`);
  const line = (row) => `${[row.name.latex, ...row.cells.map(cell)].join(" & ")} \\\\`;
  const lengths = [columns.map(({ text }) => text), ...[...body, ...footer].map(plainRow)].map((row) => row.map((text) => text.length));
  const width = columns.reduce((sum, _, i) => sum + 3 + Math.max(...lengths.map((row) => row[i])), 0);
  const [float, shrunk] = [width > 42 ? "table*" : "table", width > 64];
  return [
    `% Needs \\usepackage{booktabs${shrunk ? ", graphicx" : ""}}.`,
    `\\begin{${float}}`,
    `\\caption{${caption.latex}}`,
    "\\centering\\small",
    shrunk && "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%",
    `\\begin{tabular}{l${"r".repeat(columns.length - 1)}}`,
    "\\toprule",
    `${columns.map(({ latex }) => latex).join(" & ")} \\\\`,
    "\\midrule",
    ...body.map(line),
    footer.length && "\\midrule",
    ...footer.map(line),
    "\\bottomrule",
    `\\end{tabular}${shrunk ? "}" : ""}`,
    note.latex && `\\par\\smallskip\\parbox{\\linewidth}{\\footnotesize ${note.latex}}`,
    `\\end{${float}}`,
  ].filter(Boolean);
}

const plainRow = ({ name, cells }) => [name.text, ...cells.map(({ text, spread }) => (spread ? `${text} ± ${spread}` : text))];

function asMarkdown({ caption, note, columns, body, footer }) {
  const cell = ({ text, mark, spread, bold }) =>
    (bold ? `**${text}**` : text) + (spread && ` ± ${spread}`) + (mark && `\u00a0${mark.replace("*", "\\*")}`);
  const rows = [
    columns.map(({ markdown }) => markdown),
    columns.map((_, i) => (i ? "--:" : "---")),
    ...[...body, ...footer].map((row) => [row.name.markdown, ...row.cells.map(cell)]),
  ];
  return [...rows.map((row) => `| ${row.join(" | ")} |`), "", `${caption.markdown} ${note.markdown}`.trim()];
}

// Deviations and marks get columns of their own, so that a spreadsheet reads each score as a number.
function asCsv({ columns, body, footer }) {
  const number = (text) => (text === "–" ? "" : text.replaceAll(",", ""));
  const suffixes = { text: "", spread: " SD", mark: " mark" };
  const fields = columns.slice(1).flatMap((column, i) =>
    Object.entries(suffixes)
      .filter(([key]) => key === "text" || body.some((row) => row.cells[i][key]))
      .map(([key, suffix]) => ({ heading: column.csv + suffix, of: (row) => number(row.cells[i][key]) })),
  );
  const rows = [
    [columns[0].csv, ...fields.map(({ heading }) => heading)],
    ...[...body, ...footer].map((row) => [row.name.csv, ...fields.map(({ of }) => of(row))]),
  ];
  const quoted = (text) => (/[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return rows.map((row) => row.map(quoted).join(","));
}

const formatTable = (table, format) => `${{ latex: asLatex, markdown: asMarkdown, csv: asCsv }[format](table).join("\n")}\n`;
