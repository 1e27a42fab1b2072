// A click on a heading sorts by that column: up, down, then back to the report's order. Empty cells stay last.
const collator = new Intl.Collator(undefined, { numeric: true });

function sortKey(cell, byText) {
  if (byText) return cell.textContent;
  const value = parseFloat(cell.dataset.sort ?? cell.textContent.replaceAll(",", ""));
  return Number.isNaN(value) ? null : value;
}

for (const table of document.querySelectorAll("table")) {
  const original = [...table.tBodies[0].rows];
  if (original.length < 2) continue;
  const headings = [...table.tHead.lastElementChild.cells];
  headings.forEach((heading, column) => {
    const sort = () => {
      const order = { null: "ascending", ascending: "descending" }[heading.getAttribute("aria-sort")];
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      const byText = heading.matches(".text, .long");
      const rows = original.map((row) => ({ row, key: sortKey(row.cells[column], byText) }));
      if (order) {
        heading.setAttribute("aria-sort", order);
        const sign = order === "ascending" ? 1 : -1;
        rows.sort((a, b) => {
          if (a.key === null || b.key === null) return (a.key === null) - (b.key === null);
          return sign * (byText ? collator.compare(a.key, b.key) : (a.key > b.key) - (a.key < b.key));
        });
      }
      table.tBodies[0].append(...rows.map(({ row }) => row));
    };
    heading.tabIndex = 0;
    heading.addEventListener("click", sort);
    heading.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      sort();
    });
  });
}

// A table that fits needs no scrolling box, and its headings stick to the window. What does not fit says so.
const watcher = new ResizeObserver((entries) => {
  const measured = entries.map(({ target }) => {
    const { width, height } = target.querySelector("table, svg").getBoundingClientRect();
    return [target, width <= target.clientWidth + 1, target.matches(".table") && height > 0.92 * innerHeight];
  });
  requestAnimationFrame(() => {
    for (const [figure, fits, tall] of measured) {
      figure.querySelector(".scroll").classList.toggle("fits", fits);
      figure.querySelector(".more").textContent = fits ? "" : tall ? "scrolls → and ↓" : "scrolls →";
    }
  });
});
document.querySelectorAll("figure").forEach((figure) => watcher.observe(figure));
