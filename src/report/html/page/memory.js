// Memory over the program, and what is alive at one place in it.
"use strict";

const memory = program.memory;
const plot = { left: 64, top: 8, height: 150, width: 0 };
let moment = memory.peak_time;

const xOf = (time) => plot.left + (plot.width * time) / memory.levels.length;

function drawChart() {
  const count = memory.levels.length;
  const peak = memory.levels[memory.peak_time] || 1;
  plot.width = Math.max(byId("chart").clientWidth - plot.left, 50);
  const yOf = (bytes) => plot.top + plot.height * (1 - bytes / peak);
  // A column of pixels shows the most of the instructions in it, so that no spike is lost.
  const stride = Math.ceil(count / plot.width);
  let outline = `M${plot.left},${yOf(0)}`;
  for (let time = 0; time < count; time += stride)
    outline += `V${yOf(Math.max(...memory.levels.slice(time, time + stride)))}H${xOf(Math.min(time + stride, count))}`;
  const ticks = [0, 0.5, 1].flatMap((share) => [
    svg("path", { class: "grid", d: `M${plot.left},${yOf(peak * share)}h${plot.width}` }),
    svg("text", { x: plot.left - 8, y: yOf(peak * share) + 4, "text-anchor": "end" }, formatBytes(peak * share))]);
  byId("chart").replaceChildren(svg("svg", { width: "100%", height: plot.height + 30 },
    ticks,
    svg("path", { class: "area", d: `${outline}V${yOf(0)}Z` }),
    svg("path", { class: "cursor", d: `M${xOf(moment + 0.5)},${plot.top}v${plot.height}` }),
    svg("text", { x: plot.left, y: plot.height + 24 }, `The ${counted(count, "instruction")} of ${program.computations[memory.computation][0]}, in order`)));
}

function showMoment(time) {
  moment = Math.max(0, Math.min(memory.levels.length - 1, time));
  const level = memory.levels[moment];
  const alive = [
    ...memory.held_by_callers,
    ...memory.allocations.filter(([, , born, lastUse]) => born <= moment && moment <= lastUse),
    ...(memory.held_by_callees[memory.callees[moment]] ?? []),
  ].sort((a, b) => b[1] - a[1]);
  const row = ([id, bytes]) => () => {
    const one = instruction(id);
    return [formatBytes(bytes), percent(bytes, level), instructionLink(id), html("code", {}, one.shape),
            one.op === "parameter" ? html("span", { class: "muted" }, `argument ${one.scope}`) : sourceLink(one.source)];
  };
  byId("memory-status").replaceChildren(
    `${formatBytes(level)} in ${counted(alive.length, "array")}${moment === memory.peak_time ? ", the peak," : ""} at `,
    instructionLink(memory.steps[moment]), ". Click the chart, or use the arrow keys on it.");
  byId("alive").replaceChildren(table(["#Size", "#Share", "Made by", "Shape", "Python line"], alive.map(row), 8));
  fill(byId("chart"), { "aria-valuemax": memory.levels.length - 1, "aria-valuenow": moment, "aria-valuetext": formatBytes(level) }, []);
  drawChart();
}

fill(byId("chart"), {
  onclick: (event) => {
    const x = event.clientX - byId("chart").getBoundingClientRect().left - plot.left;
    showMoment(Math.floor((x / plot.width) * memory.levels.length));
  },
  onkeydown: (event) => {
    const page = Math.ceil(memory.levels.length / 20);
    const step = { ArrowLeft: -1, ArrowRight: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    showMoment(moment + step);
  },
}, []);
byId("to-peak").addEventListener("click", () => showMoment(memory.peak_time));
window.addEventListener("resize", drawChart);
showMoment(moment);
