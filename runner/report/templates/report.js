// The page shows one view at a time: the one that holds the address's anchor. Without scripts it shows all in turn.
function showView() {
  const target = document.getElementById(location.hash.slice(1));
  const shown = target?.closest(".view") ?? document.querySelector(".view");
  document.body.dataset.view = shown.id;
  for (const view of document.querySelectorAll(".view")) view.classList.toggle("away", view !== shown);
  for (const tab of document.querySelectorAll("header a")) tab.ariaCurrent = tab.hash === `#${shown.id}` ? "page" : null;
  if (target === shown) scrollTo(0, 0);
  else if (target) {
    for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
    target.scrollIntoView();
  }
}
addEventListener("hashchange", showView);
showView();

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  folded.forEach((fold) => (fold.open = true));
  addEventListener("afterprint", () => folded.forEach((fold) => (fold.open = false)), { once: true });
});

// A click on a heading sorts by that column: up, down, then back to the report's order. Empty cells stay last.
const collator = new Intl.Collator(undefined, { numeric: true });

function sortKey(cell, byText) {
  if (byText) return cell.textContent;
  const value = parseFloat(cell.dataset.sort ?? cell.textContent.replaceAll(",", ""));
  return Number.isNaN(value) ? null : value;
}

function makeSortable(table) {
  const original = [...table.tBodies[0].rows];
  if (original.length < 2) return;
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
document.querySelectorAll(".scroll > table").forEach(makeSortable);

// What is wider than its box scrolls, and says so. A table that fits needs no box: its headings stick to the window.
const watcher = new ResizeObserver((entries) => {
  const measured = entries.map(({ target }) => {
    const width = target.querySelector("table, svg")?.getBoundingClientRect().width;
    return [target, width, target.clientWidth + 1];
  });
  requestAnimationFrame(() => {
    for (const [figure, width, room] of measured) {
      figure.classList.toggle("scrolls", width > room);
      figure.classList.toggle("fits", width > 0 && width <= room);
    }
  });
});
document.querySelectorAll("figure").forEach((figure) => watcher.observe(figure));
