// Searches, sorts and pages the full table, and opens a kernel to its runs.
// Without this script, the whole table is simply shown.
document.documentElement.classList.add("scripted");
document.addEventListener("DOMContentLoaded", () => {
  const PAGE = 100;
  const table = document.getElementById("kernels");
  const body = table.tBodies[0];
  const form = document.getElementById("controls");
  const more = document.getElementById("more");
  const headers = [...table.tHead.rows[0].cells];
  const titles = headers.map((header) => header.textContent);
  const rows = [...body.rows];
  const byId = new Map(rows.map((row) => [row.id, row]));
  const fields = [...form.querySelectorAll("input, select")];
  const collator = new Intl.Collator("en", { numeric: true });
  const searchTexts = new Map();
  let ordered = rows;
  let sort = ""; // A column's title, after a minus sign if the order is descending.
  let limit = PAGE;

  const cell = (row, title) => row.cells[titles.indexOf(title)];
  const text = (row, title) => cell(row, title)?.textContent.trim() ?? "";
  const nameOf = (row) => row.cells[0].firstChild.textContent;
  const detailsOf = (row) => JSON.parse(row.dataset.more);
  const pairs = (object) => Object.entries(object ?? {});

  function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  }

  // The table.

  function searchText(row) {
    if (!searchTexts.has(row)) {
      const details = detailsOf(row);
      const parts = [
        `${text(row, "suite") || table.dataset.suite}/${nameOf(row)}`,
        text(row, "machine"),
        row.querySelector("small")?.textContent,
        details.text,
        ...pairs(details.fields).map(([key, value]) => `${key}=${value}`),
      ];
      searchTexts.set(row, `${parts.join(" ").toLowerCase()} `);
    }
    return searchTexts.get(row);
  }

  function matching() {
    const words = form.elements.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    // `M=64` is a whole value, and must not find `M=640`.
    const wanted = words.map((word) => (/^\w+=\w+$/.test(word) ? ` ${word} ` : word));
    const choices = fields.filter((field) => field.tagName === "SELECT" && field.value);
    return ordered.filter(
      (row) =>
        choices.every((choice) => text(row, choice.name) === choice.value) &&
        wanted.every((word) => searchText(row).includes(word)),
    );
  }

  function geomean(found, title) {
    const logs = found.map((row) => Math.log(cell(row, title)?.dataset.v)).filter(Number.isFinite);
    return logs.length ? Math.exp(logs.reduce((sum, log) => sum + log) / logs.length) : null;
  }

  function show() {
    const found = matching();
    const page = found.slice(0, limit);
    closeKernel();
    body.replaceChildren();
    page.forEach((row) => body.append(row));
    more.hidden = found.length <= limit;
    const [change, speedup] = [geomean(found, "change"), geomean(found, "speedup")];
    document.getElementById("shown").textContent = [
      `showing ${page.length.toLocaleString("en")} of ${found.length.toLocaleString("en")}`,
      change && `geomean ${change < 1 ? "" : "+"}${((change - 1) * 100).toFixed(1)}%`,
      speedup && `geomean speedup ${speedup.toFixed(2)}x`,
    ].filter(Boolean).join("; ");
  }

  function sortKey(row, title) {
    if (title === "kernel") return nameOf(row);
    const written = text(row, title);
    if (cell(row, title).dataset.v) return Number(cell(row, title).dataset.v);
    return /^[+-]?[\d.,]+%/.test(written) ? parseFloat(written.replaceAll(",", "")) : written;
  }

  function applySort() {
    const [title, sign] = sort.startsWith("-") ? [sort.slice(1), -1] : [sort, 1];
    headers.forEach((header) => header.removeAttribute("aria-sort"));
    ordered = rows;
    if (!titles.includes(title)) return;
    headers[titles.indexOf(title)].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const keys = new Map(rows.map((row) => [row, sortKey(row, title)]));
    ordered = [...rows].sort((first, second) => {
      const [a, b] = [keys.get(first), keys.get(second)];
      if (a === "" || b === "") return (a === "") - (b === ""); // Blanks go last, either way.
      return sign * (typeof a === "number" ? a - b : collator.compare(a, b));
    });
  }

  // The link holds the search, the filters and the order, so that it can be shared.

  function remember(method, hash) {
    const link = new URL(location.href);
    for (const [key, value] of [...fields.map((f) => [f.name, f.value]), ["sort", sort]]) {
      if (value) link.searchParams.set(key, value);
      else link.searchParams.delete(key);
    }
    link.hash = hash;
    try {
      history[method](null, "", link);
    } catch {
      // A notebook's frame has no address of its own.
    }
  }

  function changed(method) {
    limit = PAGE;
    remember(method, "");
    show();
  }

  function followLink() {
    const saved = new URLSearchParams(location.search);
    fields.forEach((field) => (field.value = saved.get(field.name) ?? ""));
    sort = saved.get("sort") ?? "";
    applySort();
    const row = byId.get(location.hash.slice(1));
    if (row && !matching().slice(0, limit).includes(row)) {
      fields.forEach((field) => (field.value = ""));
      form.elements.search.value = nameOf(row);
      limit = Math.max(PAGE, matching().indexOf(row) + 1);
    }
    show();
    if (!location.hash && fields.some((field) => field.value)) form.scrollIntoView();
    if (!row) return;
    openKernel(row, row);
    row.scrollIntoView({ block: "center" });
    row.querySelector("a").focus({ preventScroll: true });
  }

  // One kernel's details.

  function quantity(value, unit) {
    const scales = [[1e9, "s"], [1e6, "ms"], [1e3, "us"], [0, "ns"]];
    const [scale, name] = unit ? [1, unit] : scales.find(([least]) => value >= least);
    return `${Number((value / (scale || 1)).toPrecision(4))} ${name}`;
  }

  function strips(details) {
    const sides = pairs(details.runs).map(([side, runs]) => [side, runs.split(" ").map(Number)]);
    const all = sides.flatMap(([, runs]) => runs);
    const [low, high] = [Math.min(...all), Math.max(...all)];
    return sides.map(([side, runs]) => {
      const strip = element("div");
      strip.className = `strip ${side}`;
      for (const run of runs) {
        const dot = strip.appendChild(element("i"));
        dot.style.left = `${high > low ? ((run - low) / (high - low)) * 100 : 50}%`;
      }
      const values = runs.map((run) => quantity(run, details.unit)).join(", ");
      return [`${side} runs`, element("div", strip, element("small", values))];
    });
  }

  function closeKernel() {
    document.querySelector("tr.opened")?.remove();
    document.querySelector("[aria-expanded=true]")?.setAttribute("aria-expanded", "false");
  }

  function openKernel(row, under) {
    closeKernel();
    const details = detailsOf(row);
    const differs = pairs(details.differs).map(([key, [old, now]]) => `${key}: ${old} → ${now}`);
    const entries = [
      ["kernel", nameOf(row)],
      ...["suite", "machine", "base", "head", "95% range"].map((title) => [title, text(row, title)]),
      ["speedup", [text(row, "speedup"), details.gain && `(${details.gain})`].join(" ").trim()],
      ["predicted", details.predicted],
      ...strips(details),
      ["parameters", pairs(details.fields).map((pair) => pair.join("=")).join(", ")],
      ["differences", differs.join(", ")],
      ["whole text", details.text && element("pre", details.text)],
    ].filter(([, value]) => value);
    const list = element("dl", ...entries.flatMap(([k, v]) => [element("dt", k), element("dd", v)]));
    list.className = "inputs";
    const opened = element("tr", element("td", list));
    opened.className = "opened";
    opened.firstChild.colSpan = under.cells.length;
    under.after(opened);
    under.querySelector("a").setAttribute("aria-expanded", "true");
  }

  document.addEventListener("click", (event) => {
    const link = event.target.closest("th a");
    const row = link && byId.get(link.getAttribute("href").slice(1));
    if (!row || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const wasOpen = link.getAttribute("aria-expanded") === "true";
    if (wasOpen) closeKernel();
    else openKernel(row, link.closest("tr"));
    remember("replaceState", wasOpen ? "" : row.id);
  });

  headers.forEach((header, column) => {
    const button = element("button", titles[column]);
    button.type = "button";
    button.addEventListener("click", () => {
      sort = sort === titles[column] ? `-${sort}` : titles[column];
      applySort();
      changed("pushState");
    });
    header.replaceChildren(button);
  });
  form.addEventListener("input", (event) => {
    changed(event.target.tagName === "SELECT" ? "pushState" : "replaceState");
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", () => {
    const shown = limit;
    limit += 5 * PAGE;
    show();
    body.rows[shown].querySelector("a").focus();
  });
  document.getElementById("find").addEventListener("click", (event) => {
    event.preventDefault();
    document.getElementById("all").scrollIntoView();
    form.elements.search.focus({ preventScroll: true });
  });
  window.addEventListener("beforeprint", () => {
    document.querySelectorAll("details").forEach((fold) => (fold.open = true));
    limit = Infinity;
    show();
  });
  window.addEventListener("afterprint", () => {
    limit = PAGE;
    show();
  });
  window.addEventListener("popstate", followLink);
  followLink();
  document.documentElement.classList.add("ready");
});
