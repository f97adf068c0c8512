"use strict";
// The page is complete without this script. It never turns text into markup.
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function setUpTheme() {
  const style = document.documentElement.style;
  byId("theme").hidden = false;
  byId("theme").onclick = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
  };
}

function setUpTable() {
  const FIRST_ROWS = 25;
  const [search, stack, fate] = ["search", "stack-filter", "fate-filter"].map(byId);
  const rows = all("#resource-table tbody tr").map((row) => ({
    row,
    text: row.textContent.toLowerCase(),
    fate: row.querySelector(".tag").textContent,
  }));
  const filter = (limit = FIRST_ROWS) => {
    const words = search.value.toLowerCase().split(/\s+/);
    let matches = 0;
    for (const it of rows) {
      const match =
        (!stack.value || it.row.dataset.stack === stack.value) &&
        (!fate.value || it.fate === fate.value) &&
        words.every((word) => it.text.includes(word));
      it.row.hidden = !match || ++matches > limit;
    }
    byId("shown").textContent = matches ? `Showing ${Math.min(matches, limit)} of ${matches}` : "No resource matches.";
    byId("show-all").hidden = matches <= limit;
  };
  const options = all(".node").map((node) => new Option(node.title, node.id));
  stack.append(...options.sort((a, b) => a.text.localeCompare(b.text)));
  byId("filters").oninput = () => filter();
  byId("show-all").onclick = () => filter(Infinity);
  addEventListener("beforeprint", () => filter(Infinity));
  byId("filters").hidden = byId("paging").hidden = false;
  filter();
  return (node) => {
    [search.value, stack.value, fate.value] = ["", node.id, ""];
    filter();
  };
}

function setUpMap(showResources) {
  const MAX_TRACED = 12;
  const [map, edges, selection] = ["map", "edges", "selection"].map(byId);
  const hint = selection.textContent;
  const nodes = all(".node");
  const links = nodes.flatMap((from) =>
    from.dataset.needs.split(" ").filter(Boolean).map((at) => [from, byId(`stack-${at}`)]),
  );
  let selected = null;

  function curve(lower, upper, className) {
    const [frame, a, b] = [map, lower, upper].map((it) => it.getBoundingClientRect());
    const [x1, x2] = [a, b].map((box) => box.left + box.width / 2 - frame.left);
    const [y1, y2] = [a.top - frame.top, (b.bottom < a.top ? b.bottom : b.top) - frame.top];
    const bend = b.bottom < a.top ? (y1 + y2) / 2 : Math.min(y1, y2) - 28;
    const back = b.bottom < a.top ? 6 : -6; // the arrowhead's length
    const path = document.createElementNS(edges.namespaceURI, "path");
    path.setAttribute("d", `M${x1} ${y1}C${x1} ${bend} ${x2} ${bend} ${x2} ${y2 + back}V${y2}m-4 ${back}l4 ${-back}l4 ${back}`);
    path.setAttribute("class", className);
    edges.append(path);
  }

  // A tier that takes several lines is boxed, and one line stands for all of its stacks.
  function draw() {
    const tiers = all(".tier");
    tiers.forEach((tier) => tier.classList.remove("boxed"));
    const wraps = (tier) => tier.firstElementChild.offsetTop !== tier.lastElementChild.offsetTop;
    tiers.filter((tier) => tier.matches(".dense") || wraps(tier)).forEach((tier) => tier.classList.add("boxed"));
    edges.replaceChildren();
    const drawn = new Map();
    for (const link of links) {
      const [lower, upper] = link.map((node) => node.closest(".boxed") ?? node.parentNode);
      const done = drawn.get(lower) ?? new Set([lower]);
      if (!done.has(upper)) curve(lower, upper, "");
      drawn.set(lower, done.add(upper));
    }
    const traced = links.filter(([a, b]) => [a, b].includes(selected) && a.parentNode !== b.parentNode);
    if (traced.length <= MAX_TRACED) traced.forEach(([a, b]) => curve(a.parentNode, b.parentNode, "traced"));
  }

  function describe(words, list) {
    const more = list.length > 4 ? ` and ${list.length - 4} more` : "";
    return list.length ? `${words} ${list.slice(0, 4).map((node) => node.title).join(", ")}${more}. ` : "";
  }

  function select(node) {
    selected = node;
    const needs = links.filter(([from]) => from === node).map(([, to]) => to);
    const neededBy = links.filter(([, to]) => to === node).map(([from]) => from);
    const related = new Set([...needs, ...neededBy, ...(node?.parentNode.children ?? [])]);
    for (const other of nodes) {
      other.setAttribute("aria-pressed", other === node);
      other.classList.toggle("faded", node !== null && !related.has(other));
    }
    draw();
    if (!node) return selection.replaceChildren(hint);
    const facts = all("small", node).map((it) => it.textContent).join(" · ");
    selection.replaceChildren(
      element("b", { textContent: node.title }),
      ` · ${facts}. ${describe("Needs", needs)}${describe("Needed by", neededBy)}`,
      element("a", { href: "#resources", textContent: "Show its resources", onclick: () => showResources(node) }),
    );
  }

  // The picture is one tab stop, and the arrow keys move inside it.
  nodes.forEach((node, at) => (node.tabIndex = at ? -1 : 0));
  map.addEventListener("focusin", (event) => nodes.forEach((node) => (node.tabIndex = node === event.target ? 0 : -1)));
  map.onkeydown = (event) => {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") select(null);
    if (!step) return;
    event.preventDefault();
    nodes[nodes.indexOf(event.target) + step]?.focus();
  };
  map.onclick = (event) => {
    const node = event.target.closest(".node");
    select(node === selected ? null : node);
  };
  addEventListener("resize", draw);
  draw();
}

setUpTheme();
setUpMap(setUpTable());
