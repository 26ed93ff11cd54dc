// What all parts of the page use. Text from the module only ever goes into text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const dataOf = (name) => JSON.parse(byId(`${name}-data`).textContent);
const stats = dataOf("stats");
const program = dataOf("program");

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child !== null && child !== false) node.append(child);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function scaled(amount, step, units) {
  let unit = 0;
  for (; Math.abs(amount) >= step && unit < units.length - 1; ++unit) amount /= step;
  return `${Number(amount.toPrecision(Math.abs(amount) >= 1000 ? 4 : 3))} ${units[unit]}`.trim();
}
const formatAmount = (amount) => scaled(amount, 1000, ["", "k", "M", "G", "T", "P", "E"]);
const formatBytes = (bytes) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]);
const formatSeconds = (seconds) => scaled(seconds * 1e9, 1000, ["ns", "µs", "ms", "s"]);
const percent = (part, whole) => `${((100 * part) / (whole || 1)).toFixed(1)}%`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const link = (text, onclick, title = text) => html("button", { class: "link", onclick, title }, text);

// A heading that starts with # is that of a column of numbers. A row is a function that gives its cells,
// so that only those shown are made. A column with nothing in it is left out.
function table(headings, rows, most = 200) {
  const shown = rows.slice(0, most).map((row) => row());
  const columns = headings.map((_, i) => i).filter((i) => shown.some((cells) => cells[i] !== ""));
  const line = (tag, cells) => html("tr", {}, columns.map((i) => html(tag, headings[i][0] === "#" ? { class: "number" } : {}, cells[i])));
  const showMore = () => {
    const longer = table(headings, rows, most + 200);
    whole.replaceWith(longer);
    longer.querySelector(`tbody tr:nth-child(${most + 1}) button`)?.focus();
  };
  const whole = html("div", { class: "scroll" },
    html("table", {},
      html("thead", {}, line("th", headings.map((heading) => heading.replace("#", "")))),
      html("tbody", {}, shown.map((cells) => line("td", cells)))),
    rows.length > most && link(`and ${rows.length - most} more`, showMore));
  return whole;
}

function instruction(id) {
  const [name, computation, shape, op, attributes, source, scope, operands, callees] = program.instructions[id];
  const text = program.texts;
  return { id, name, computation, operands, callees, shape: text[shape], op: text[op], attributes: text[attributes],
           source: text[source], scope: text[scope] };
}
