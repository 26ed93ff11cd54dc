// Search, and one instruction with its neighbours.
"use strict";

const usersOf = program.instructions.map(() => []);
program.instructions.forEach((row, id) => new Set(row[7]).forEach((operand) => usersOf[operand].push(id)));

const instructionLink = (id, text = instruction(id).name) => link(text, () => goToInstruction(id));

// The end of a path is what tells files apart.
function sourceLink(source) {
  if (!source) return "";
  return link(source.split("/").slice(-2).join("/"), () => {
    byId("search").value = source;
    search();
    byId("instructions").scrollIntoView();
    byId("search").focus();
  }, source);
}

function linkByName(computation, name) {
  const id = program.instructions.findIndex((row) => row[0] === name && program.computations[row[1]][0] === computation);
  return id < 0 ? html("code", {}, name) : instructionLink(id);
}

function drawNeighbours(centre) {
  const [width, height, gap, most] = [250, 40, 60, 8];
  const columns = [[...new Set(centre.operands)], [centre.id], usersOf[centre.id]];
  const rows = Math.max(...columns.map((ids) => Math.min(ids.length, most + 1)));
  const top = (column, row) => ((rows - Math.min(columns[column].length, most + 1)) / 2 + row) * (height + 6) + 2;
  const clip = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);
  const picture = svg("svg", { width: 3 * width + 2 * gap + 4, height: rows * (height + 6), role: "group", "aria-label": "Operands and users" });
  columns.forEach((ids, column) => {
    const x = column * (width + gap) + 2;
    if (ids.length > most) picture.append(svg("text", { x: x + 10, y: top(column, most) + 16 }, `and ${ids.length - most} more`));
    ids.slice(0, most).forEach((id, row) => {
      const one = instruction(id);
      const y = top(column, row);
      const walk = () => goToInstruction(id);
      const reachable = { tabindex: 0, role: "button", onclick: walk, onkeydown: (event) => event.key === "Enter" && walk() };
      if (column !== 1) {
        const [from, to] = column === 0 ? [x + width, x + width + gap] : [x, x - gap];
        const [start, end, middle] = [y + height / 2, top(1, 0) + height / 2, (from + to) / 2];
        picture.append(svg("path", { class: "edge", d: `M${from},${start} C${middle},${start} ${middle},${end} ${to},${end}` }));
      }
      picture.append(svg("g", column === 1 ? { class: "node centre" } : { class: "node", ...reachable },
        svg("rect", { x, y, width, height, rx: 6 }),
        svg("text", { class: "name", x: x + 10, y: y + 17 }, clip(one.name, 31)),
        svg("text", { x: x + 10, y: y + 32 }, clip(`${one.op}  ${one.shape}`, 38))));
    });
  });
  return html("div", { id: "neighbours" }, picture);
}

function showInstruction(id) {
  const one = instruction(id);
  const operands = one.operands.slice(0, 50).map((operand) => instruction(operand).name).join(", ");
  const callees = one.callees.flatMap((callee) => [" ", instructionLink(program.computations[callee][1], program.computations[callee][0])]);
  byId("detail").replaceChildren(
    html("pre", {}, `${one.name} = ${one.shape} ${one.op}(${operands}${one.operands.length > 50 ? ", ..." : ""})${one.attributes}`),
    html("p", {}, sourceLink(one.source), " ",
      html("span", { class: "muted" }, `${one.scope && `in ${one.scope}, `}in computation ${program.computations[one.computation][0]}`),
      callees.length > 0 && html("span", { class: "muted" }, "; calls"), callees),
    drawNeighbours(one));
}

function goToInstruction(id) {
  showInstruction(id);
  byId("detail").focus();
}

function search() {
  const query = byId("search").value.trim().replace(/^%/, "").toLowerCase();
  // "model.py:2" should not find line 24.
  const isLine = /:\d+$/.test(query);
  const textFits = program.texts.map((text) => text.toLowerCase()[isLine ? "endsWith" : "includes"](query));
  const [exact, others] = [[], []];
  program.instructions.forEach(([name, , , op, , source, scope], id) => {
    const own = name.replace(/^%/, "").toLowerCase();
    if (own === query) exact.push(id);
    else if (own.includes(query) || textFits[op] || textFits[source] || textFits[scope]) others.push(id);
  });
  // Callers come after their callees, and are more often what is sought.
  others.sort((a, b) => program.instructions[b][1] - program.instructions[a][1]);
  const found = query ? exact.concat(others) : [];
  const row = (id) => () => [instructionLink(id), instruction(id).op, html("code", {}, instruction(id).shape), sourceLink(instruction(id).source)];
  byId("matches").replaceChildren(
    query ? html("p", { class: "muted" }, `${counted(found.length, "instruction")} found`) : "",
    found.length ? table(["Name", "Op", "Shape", "Python line"], found.map(row), 50) : "");
  if (found.length) showInstruction(found[0]);
}

byId("search").addEventListener("input", search);
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
});
showInstruction(program.memory.steps[program.memory.peak_time]);
