// Searches the kernels of a history, and draws each from the data in the page.
// The fields of a kernel are described in render/views/trends_explorer.py.
document.documentElement.classList.add("scripted");
document.addEventListener("DOMContentLoaded", () => {
  const PAGE = 30;
  const OVERVIEW_CHARTS = 8;
  const CHARACTER = 7.5; // The width of a label's character, in pixels, with room to spare.
  const { suites, kernels, overview } = JSON.parse(document.getElementById("data").textContent);
  const byId = new Map(kernels.map((kernel) => [kernel.id, kernel]));
  const form = document.querySelector("#all form");
  const chosen = document.getElementById("chosen");
  const list = document.querySelector("#list tbody");
  const more = document.getElementById("more");
  let limit = PAGE;

  function element(tag, attributes, ...children) {
    const made = ["svg", "path", "text"].includes(tag)
      ? document.createElementNS("http://www.w3.org/2000/svg", tag)
      : document.createElement(tag);
    Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
    made.append(...children);
    return made;
  }

  function quantity(value, unit, digits = 5, like = value) {
    const scales = [[1e9, "s"], [1e6, "ms"], [1e3, "us"], [1, "ns"]];
    const [scale, name] = (unit === "ns" && scales.find(([least]) => like >= least)) || [1, unit];
    return `${Number((value / scale).toPrecision(digits))}${/^[x%]$/.test(name) ? "" : " "}${name}`;
  }

  function runsOf(series) {
    return series.values.map((stored, index) => {
      const run = (series.start ?? 0) + index;
      const [name, commit, time] = suites[series.suite].runs[run];
      const value = typeof stored === "number" ? Math.abs(stored) * (series.tick ?? 1) : null;
      return { run, name, commit, time, value, aside: stored < 0, failed: stored === false };
    });
  }

  function reading(point, unit) {
    if (point.value === null) return point.failed ? "failed" : "absent";
    return quantity(point.value, unit) + (point.aside ? " (set aside)" : "");
  }

  // Charts.

  // One wild run must not flatten the steps, but the levels and the newest runs are always in range.
  function extent(points, levels) {
    const values = points.map((point) => point.value).filter((value) => value !== null);
    const sorted = [...values].sort((a, b) => a - b);
    const tail = Math.floor(sorted.length / 20);
    const core = [sorted.at(tail), sorted.at(-1 - tail), ...values.slice(-3), ...levels];
    const [least, most] = [core.reduce((a, b) => Math.min(a, b)), core.reduce((a, b) => Math.max(a, b))];
    const low = Math.min(least, Math.max(sorted[0], 2 * least - most));
    const high = Math.max(most, Math.min(sorted.at(-1), 2 * most - least));
    // A steady kernel's noise must not fill the chart, so it spans at least 10%.
    const margin = Math.max((high - low) * 0.06, (high * 0.1 - (high - low)) / 2) || 1;
    return values.length ? [Math.max(low - margin, 0), high + margin] : [0, 1];
  }

  function roundNumbers(low, high) {
    const power = 10 ** Math.floor(Math.log10((high - low) / 5));
    const step = power * [1, 2, 5, 10].find((factor) => (high - low) / (power * factor) <= 5.5);
    const first = Math.ceil(low / step);
    return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step);
  }

  function layout(series, width, height, withAxes) {
    const points = runsOf(series);
    const levels = (series.levels ?? []).map(([run, level]) => ({ run, value: level * series.tick }));
    const [low, high] = series.range ?? extent(points, levels.map((level) => level.value));
    const ticks = withAxes ? roundNumbers(low, high) : [];
    const labels = ticks.map((tick) => quantity(tick, series.unit.slice(0, 12), 6, high));
    const left = 4 + Math.max(0, ...labels.map((label) => 6 + CHARACTER * label.length));
    const [right, top, bottom] = withAxes ? [width - 10, 10, height - 40] : [width - 3, 3, height - 3];
    const [first, steps] = [points[0].run, Math.max(points.length - 1, 1)];
    const x = (run) => left + ((run - first) / steps) * (right - left);
    const y = (value) => bottom - Math.min(Math.max((value - low) / (high - low), 0), 1) * (bottom - top);
    const indexAt = (pixel) => Math.round(((pixel - left) / (right - left)) * steps);
    return { points, levels, low, high, ticks, labels, left, right, top, bottom, x, y, indexAt };
  }

  const path = (name, parts, width) =>
    element("path", { class: name, d: parts.join(""), ...(width && { "stroke-width": width }) });
  const place = (at, point) => `${at.x(point.run).toFixed(1)} ${at.y(point.value).toFixed(1)}`;
  const through = (at, points) => points.map((point, index) => (index ? "L" : "M") + place(at, point));

  function sparkline(series) {
    const at = layout(series, 110, 24, false);
    const line = through(at, at.points.filter((point) => point.value !== null && !point.aside));
    const attributes = { class: "spark", viewBox: "0 0 110 24", "aria-hidden": "true" };
    return element("svg", attributes, path("runs", line));
  }

  function axes(at) {
    const marks = at.ticks.flatMap((tick, index) => [
      path("grid", [`M${at.left} ${at.y(tick)}H${at.right}`]),
      element("text", { x: at.left - 8, y: at.y(tick) + 4, "text-anchor": "end" }, at.labels[index]),
    ]);
    const last = at.points.length - 1;
    const gaps = Math.min(last, Math.max(1, Math.floor((at.right - at.left) / 170)));
    for (let index = 0; index <= gaps; index++) {
      const point = at.points[Math.round((index * last) / (gaps || 1))];
      const anchor = index === 0 ? "start" : index === gaps ? "end" : "middle";
      const name = point.name.length > 14 ? `…${point.name.slice(-13)}` : point.name;
      const x = at.x(point.run);
      marks.push(
        path("cursor", [`M${x} ${at.bottom}v5`]),
        element("text", { x, y: at.bottom + 18, "text-anchor": anchor }, name),
        element("text", { x, y: at.bottom + 33, "text-anchor": anchor }, point.time.slice(0, 10)),
      );
    }
    return marks;
  }

  function chart(series, width, height) {
    const at = layout(series, width, height, true);
    const measured = at.points.filter((point) => point.value !== null);
    const isBeyond = (point) => point.value < at.low || point.value > at.high;
    const dots = (aside) =>
      measured.filter((p) => p.aside === aside && !isBeyond(p)).map((p) => `M${place(at, p)}h0`);
    const arrow = (p) => `M${place(at, p)}${p.value > at.high ? "m-4 5l4 -5l4 5" : "m-4 -5l4 5l4 -5"}`;
    const cross = (p) => `M${at.x(p.run)} ${at.bottom}m-3 -3l6 6m0 -6l-6 6`;
    const size = Math.min(6, Math.max(2.5, (2 * (at.right - at.left)) / at.points.length));
    const steps = (series.steps ?? []).filter(([run]) => run > at.points[0].run);
    const svg = element(
      "svg",
      { class: "plot", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": series.name },
      ...axes(at),
      ...steps.map(([run, regressed]) =>
        path(regressed ? "regressed" : "improved", [`M${at.x(run - 0.5)} ${at.top}V${at.bottom}`]),
      ),
      path("best", series.was >= at.low ? [`M${at.left} ${at.y(series.was)}H${at.right}`] : []),
      path("aside", dots(true), size),
      path("runs", dots(false), size),
      path("level", through(at, at.levels)),
      path("beyond", measured.filter(isBeyond).map(arrow)),
      path("failed", at.points.filter((point) => point.failed).map(cross)),
    );
    return { svg, at };
  }

  function drawOverview() {
    const holder = document.getElementById("overview");
    holder.replaceChildren();
    const shown = overview.slice(0, OVERVIEW_CHARTS);
    const figures = shown.map((series) => {
      const caption = element("figcaption", {}, element("b", {}, series.name), series.caption);
      return holder.appendChild(element("figure", {}, caption));
    });
    shown.forEach((series, index) => {
      figures[index].append(chart(series, figures[index].clientWidth - 12, 190).svg);
    });
  }

  // One kernel.

  // The slider gives the keyboard what the pointer gets from the chart.
  function chartWithCursor(kernel) {
    const width = chosen.clientWidth - 28;
    const { svg, at } = chart(kernel, width, 280);
    const cursor = svg.appendChild(path("cursor", []));
    const readout = element("output", {});
    const slider = element("input", { type: "range", max: at.points.length - 1, "aria-label": "run" });
    function moveTo(index) {
      slider.value = index;
      const point = at.points[slider.value];
      const commit = point.commit !== point.name && point.commit;
      const parts = [reading(point, kernel.unit), point.name, commit, point.time];
      readout.textContent = parts.filter(Boolean).join(" · ");
      slider.setAttribute("aria-valuetext", readout.textContent);
      cursor.setAttribute("d", `M${at.x(point.run)} ${at.top}V${at.bottom}`);
    }
    slider.addEventListener("input", () => moveTo(slider.value));
    for (const name of ["pointermove", "pointerdown"]) {
      svg.addEventListener(name, (event) => {
        moveTo(at.indexAt(event.clientX - svg.getBoundingClientRect().left));
      });
    }
    moveTo(at.points.length - 1);
    return [svg, slider, readout];
  }

  function tableOfRuns(kernel) {
    const line = (tag, first, ...rest) =>
      element("tr", {}, element("th", {}, first), ...rest.map((text) => element(tag, {}, text)));
    const table = element("table", {}, element("thead", {}, line("th", "run", "value", "date", "commit")));
    const body = table.createTBody();
    for (const point of runsOf(kernel).reverse()) {
      body.append(line("td", point.name, reading(point, kernel.unit), point.time, point.commit));
    }
    const scroller = element("div", { class: "scroll", tabindex: 0 }, table);
    return element("details", {}, element("summary", {}, "Every run"), scroller);
  }

  function showChosen() {
    const kernel = byId.get(location.hash.slice(1));
    chosen.hidden = !kernel;
    if (!kernel) return;
    chosen.replaceChildren(
      element("h3", { tabindex: -1 }, kernel.name),
      ...chartWithCursor(kernel),
      element("ul", {}, ...(kernel.said ?? ["Nothing was found."]).map((text) => element("li", {}, text))),
      ...(kernel.bisect ? [element("pre", {}, kernel.bisect)] : []),
      tableOfRuns(kernel),
    );
  }

  function goToChosen() {
    showChosen();
    if (chosen.hidden) return;
    chosen.scrollIntoView();
    chosen.firstChild.focus({ preventScroll: true });
  }

  // The list.

  function showList() {
    const words = form.elements.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const tag = form.elements.tag.value;
    const found = kernels.filter(
      (kernel) =>
        (!tag || kernel.tags?.includes(tag)) &&
        words.every((word) => kernel.name.toLowerCase().includes(word)),
    );
    const rows = found.slice(0, limit).map((kernel) =>
      element(
        "tr",
        {},
        element("th", {}, sparkline(kernel), element("a", { href: `#${kernel.id}` }, kernel.name)),
        element("td", { "data-title": "latest" }, reading(runsOf(kernel).at(-1), kernel.unit)),
        element("td", { "data-title": "findings" }, (kernel.tags ?? []).join(", ")),
      ),
    );
    list.replaceChildren(...rows);
    more.hidden = found.length <= limit;
    const [shown, all] = [rows.length, found.length].map((count) => count.toLocaleString("en"));
    document.getElementById("shown").textContent = `showing ${shown} of ${all}`;
  }

  for (const tag of new Set(kernels.flatMap((kernel) => kernel.tags ?? []))) {
    form.elements.tag.append(element("option", {}, tag));
  }
  for (const link of document.querySelectorAll("#standing > .scroll a, #creep > .scroll a")) {
    const kernel = byId.get(link.hash.slice(1));
    if (kernel) link.before(sparkline(kernel));
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    list.querySelector("a")?.click();
  });
  form.addEventListener("input", () => {
    limit = PAGE;
    showList();
  });
  more.addEventListener("click", () => {
    const shown = limit;
    limit += 5 * PAGE;
    showList();
    list.rows[shown].querySelector("a").focus();
  });
  document.getElementById("find").addEventListener("click", (event) => {
    event.preventDefault();
    form.elements.search.focus();
  });
  // A second click on the same link changes no hash.
  document.addEventListener("click", (event) => {
    if (event.target.closest("th a")?.hash === location.hash) goToChosen();
  });
  let width = window.innerWidth;
  window.addEventListener("resize", () => {
    if (width === window.innerWidth) return; // A phone's toolbar changes only the height.
    width = window.innerWidth;
    drawOverview();
    showChosen();
  });
  window.addEventListener("hashchange", goToChosen);
  drawOverview();
  showList();
  goToChosen();
});
