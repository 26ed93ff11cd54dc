// Each collective, and the mesh with the groups of the chosen one.
"use strict";

function drawMesh(index) {
  const { sizes, names, devices } = program.mesh;
  const groups = program.groupings[program.collectives[index][1]];
  const chosen = stats.each_collective[index];
  const isPermutation = chosen.kind === "collective-permute";
  const count = sizes.length ? sizes.reduce((a, b) => a * b) : Math.max(0, ...groups.flat().map((device) => device + 1));
  if (count === 0 || count > 1024) return;
  const groupOf = new Map(groups.flatMap((group, i) => (isPermutation ? [[group[0], group[1]]] : group.map((device) => [device, i]))));
  // The last axis runs across. A long one is folded, and very many short rows stand side by side.
  let columns = sizes.filter((size) => size > 1).at(-1) ?? count;
  while (columns > 8 && columns % 2 === 0 && columns * columns > 2 * count) columns /= 2;
  while (count / columns > 4 * columns) columns *= 2;
  const cells = Array.from({ length: count }, (_, place) => {
    const device = devices[place] ?? place;
    const group = groupOf.get(device);
    const label = isPermutation && group !== undefined ? `${device}→${group}` : String(device);
    return html("span", { class: group === undefined ? "idle" : "", title: `device ${label}`,
                          style: `--hue:${isPermutation ? 215 : 215 + (group ?? 0) * 137.5}` }, columns <= 8 && label);
  });
  const axes = sizes.map((size, i) => [size, names[i] ? `${names[i]}=${size}` : size]).filter(([size]) => size > 1).map(([, text]) => text);
  byId("mesh").replaceChildren(
    html("div", { class: "devices", style: `grid-template-columns:repeat(${columns},minmax(0,40px))` }, cells),
    html("figcaption", { class: "muted" }, `${axes.length ? `Mesh ${axes.join(" × ")}` : counted(count, "device")}. `,
      isPermutation ? `Where each sends in ${chosen.name}.` : `Devices of one colour meet in ${chosen.name}.`));
}

function chooseCollective(index) {
  byId("collective-list").querySelectorAll("tbody tr").forEach((row, i) => row.classList.toggle("chosen", i === index));
  drawMesh(index);
}

if (stats.each_collective.length > 0) {
  const row = (one, index) => () => [
    formatBytes(one.bytes), `${formatAmount(one.count)}×${one.count_known ? "" : " a trip"}`, one.loop ?? "",
    instructionLink(program.collectives[index][0], one.kind),
    link(one.axes?.replaceAll("`", "").replace(/ of a .* mesh$/, "") ?? one.groups, () => chooseCollective(index), one.groups),
    sourceLink(one.source), html("code", {}, one.shape)];
  byId("collective-list").append(table(["#Size", "#Runs", "In a loop's", "Kind", "Groups", "Python line", "Shape"], stats.each_collective.map(row)));
  chooseCollective(0);
}
