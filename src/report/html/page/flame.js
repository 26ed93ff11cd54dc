// Cost by scope, as a flame graph that hangs from its root, and by Python line.
"use strict";

const scopes = program.scopes.map(([name, parent, flops, bytes, seconds, example], id) =>
  ({ id, name, parent, flops, bytes, seconds, example, children: [] }));
for (const scope of scopes.slice(1)) scopes[scope.parent].children.push(scope);

const measures = [
  { label: "Flops", key: "flops", format: formatAmount, ofLine: (line) => line.flops },
  { label: "Bytes", key: "bytes", format: formatBytes, ofLine: (line) => line.bytes_accessed },
  { label: "Time", key: "seconds", format: formatSeconds, ofLine: (line) => line.time?.seconds ?? 0 },
].filter((one) => one.key !== "seconds" || stats.time);
let measure = measures[scopes[0].flops > 0 ? 0 : 1];
let zoomed = scopes[0];

// Layers that differ only in their number get one colour.
function hueOf(name) {
  let hash = 0;
  for (const letter of name.replace(/\d/g, "")) hash = (hash * 31 + letter.codePointAt(0)) % 9973;
  return [215, 195, 172, 145, 42, 22, 235, 262][hash % 8];
}

function describeScope(scope) {
  const amount = scope[measure.key];
  return `${scope.name}: ${measure.format(amount)}, ${percent(amount, scopes[0][measure.key])} of the whole`;
}

function drawFlame() {
  const rowHeight = 23;
  const tiles = [];
  let rows = 0;
  const tile = (scope, row, left, width, isAbove) => {
    const tell = () => (byId("flame-status").textContent = describeScope(scope));
    const act = () => (scope.children.length === 0 ? goToInstruction(scope.example) : zoomTo(scope));
    rows = Math.max(rows, row + 1);
    tiles.push(html("button", {
      class: isAbove ? "above" : "", "data-scope": scope.id, "aria-label": describeScope(scope),
      style: `top:${row * rowHeight}px;left:${left}%;width:${width}%;--hue:${hueOf(scope.name)}`,
      tabindex: width > 3 ? 0 : -1, onclick: act, onmouseenter: tell, onfocus: tell,
    }, width > 2.5 && scope.name));
  };
  const hang = (scope, row, left, width) => {
    tile(scope, row, left, width, false);
    for (const child of [...scope.children].sort((a, b) => b[measure.key] - a[measure.key])) {
      const own = (width * child[measure.key]) / (scope[measure.key] || 1);
      if (own < 0.2) break;
      hang(child, row + 1, left, own);
      left += own;
    }
  };
  const above = [];
  for (let scope = zoomed; scope.id !== 0; ) above.unshift((scope = scopes[scope.parent]));
  above.forEach((scope, row) => tile(scope, row, 0, 100, true));
  hang(zoomed, above.length, 0, 100);
  byId("flame").replaceChildren(...tiles);
  byId("flame").style.height = `${rows * rowHeight}px`;
  byId("flame-status").textContent = `${describeScope(zoomed)}. Choose a scope to zoom in, or one above it to zoom out.`;
}

function zoomTo(scope) {
  zoomed = scope;
  drawFlame();
  byId("flame").querySelector(`[data-scope="${scope.id}"]`).focus();
}

function chooseMeasure(chosen) {
  measure = chosen;
  [...byId("measures").children].forEach((button, i) => button.setAttribute("aria-pressed", measures[i] === chosen));
  drawFlame();
  const lines = stats.by_source.filter((line) => chosen.ofLine(line) > 0).sort((a, b) => chosen.ofLine(b) - chosen.ofLine(a));
  const row = (line) => () => [
    sourceLink(line.name) || "(none)", formatAmount(line.flops), formatBytes(line.bytes_accessed),
    ...(stats.time ? [line.time ? `≥ ${formatSeconds(line.time.seconds)}` : "", line.time?.limit ?? ""] : [])];
  byId("lines").replaceChildren(lines.some((line) => line.name !== null)
    ? table(["Python line", "#Flops", "#Accessed", ...(stats.time ? ["#Time", "#Set by"] : [])], lines.map(row), 8) : "");
}

fill(byId("measures"), {}, measures.map((one) => html("button", { onclick: () => chooseMeasure(one) }, one.label)));
byId("flame").addEventListener("keydown", (event) => event.key === "Escape" && zoomTo(scopes[zoomed.parent]));
chooseMeasure(measure);
