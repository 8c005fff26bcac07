// Sorts, filters and pages the full table. Without it, the whole table is simply shown.
document.documentElement.classList.add("scripted");
document.addEventListener("DOMContentLoaded", () => {
  const PAGE = 100;
  const table = document.getElementById("kernels");
  const form = document.getElementById("controls");
  const more = document.getElementById("more");
  const headers = [...table.tHead.rows[0].cells];
  const titles = headers.map((header) => header.textContent);
  const rows = [...table.tBodies[0].rows];
  const byId = new Map(rows.map((row) => [row.id, row]));
  const collator = new Intl.Collator("en", { numeric: true });
  let limit = PAGE;
  let linked = null;

  function matching() {
    const words = form.elements.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const choices = [...form.querySelectorAll("select")]
      .filter((select) => select.value)
      .map((select) => [titles.indexOf(select.name), select.value]);
    return rows.filter((row) => {
      const name = words.length ? row.cells[0].firstChild.textContent.toLowerCase() : "";
      return (
        words.every((word) => name.includes(word)) &&
        choices.every(([column, value]) => row.cells[column].textContent.trim() === value)
      );
    });
  }

  function show() {
    const found = matching();
    const page = found.slice(0, limit);
    if (linked && !page.includes(linked)) page.unshift(linked);
    table.tBodies[0].replaceChildren(...page);
    more.hidden = found.length <= limit;
    document.getElementById("shown").textContent =
      `showing ${page.length.toLocaleString("en")} of ${found.length.toLocaleString("en")}`;
  }

  function sortKey(cell) {
    const text = cell.firstChild?.textContent.trim() ?? "";
    if (cell.dataset.v) return Number(cell.dataset.v);
    return /^±?[\d.,]+%$/.test(text) ? parseFloat(text.replace(/[±,]/g, "")) : text;
  }

  function sortBy(header, column) {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const keys = new Map(rows.map((row) => [row, sortKey(row.cells[column])]));
    rows.sort((first, second) => {
      const [a, b] = [keys.get(first), keys.get(second)];
      if (a === "" || b === "") return (a === "") - (b === ""); // blanks last, either way
      return sign * (typeof a === "number" ? a - b : collator.compare(a, b));
    });
    restart();
  }

  function restart() {
    limit = PAGE;
    linked?.classList.remove("target");
    linked = null;
    show();
  }

  function followLink() {
    linked?.classList.remove("target");
    linked = byId.get(location.hash.slice(1));
    show();
    linked?.classList.add("target");
    linked?.scrollIntoView({ block: "center" });
    linked?.querySelector("a").focus({ preventScroll: true });
  }

  headers.forEach((header, column) => {
    const button = document.createElement("button");
    button.type = "button";
    button.textContent = titles[column];
    button.addEventListener("click", () => sortBy(header, column));
    header.replaceChildren(button);
  });
  form.addEventListener("input", restart);
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", () => {
    limit += 5 * PAGE;
    show();
  });
  window.addEventListener("hashchange", followLink);
  followLink();
  document.documentElement.classList.add("ready");
});
