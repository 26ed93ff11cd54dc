// The verdict, the headline figures, the findings and what changed.
"use strict";

function showFigures() {
  const figure = (name, value, note = "") =>
    html("div", {}, html("dt", {}, name), html("dd", { class: "value" }, value), html("dd", { class: "muted" }, note));
  const kinds = stats.collectives.map((kind) => kind.kind).join(", ");
  fill(byId("figures"), {}, [
    figure("Flops", formatAmount(stats.flops), `and ${formatAmount(stats.transcendentals)} transcendentals`),
    figure("Peak memory", formatBytes(stats.peak_memory), `an estimate; ${formatBytes(stats.parameter_bytes)} of arguments`),
    figure("Bytes accessed", formatBytes(stats.bytes_accessed), "in one run"),
    figure("Collectives", stats.each_collective.length.toLocaleString("en"), kinds || (stats.awaits_partitioning ? "not partitioned yet" : "none")),
    stats.time ? figure(`Time on ${stats.time.device}`, `≥ ${formatSeconds(stats.time.seconds)}`, `a lower bound, set by ${stats.time.limit}`) : null,
  ]);
  fill(byId("warnings"), {}, stats.warnings.map((warning) => html("li", {}, warning)));
}

function showCause(cause) {
  const subjects = cause.findings.slice(0, 6).map((finding) => `${finding.subject} (${finding.count})`).join(", ");
  const sites = cause.findings.flatMap((finding) => finding.instructions).slice(0, 3);
  return html("div", { class: `cause ${cause.verdict}` },
    html("h3", {}, html("span", { class: "badge" }, cause.verdict), subjects, cause.findings.length > 6 && ", ..."),
    html("p", {}, cause.reason),
    cause.way_out !== null && html("p", {}, html("span", { class: "muted" }, "Way out: "), cause.way_out,
      cause.findings.every((finding) => finding.has_rewrite) && " hlotool legalize has a rewrite for it."),
    sites.map((site) => html("div", { class: "site" }, linkByName(site.computation, site.name),
      html("code", { class: "muted" }, site.shape), site.python && sourceLink(`${site.python.file}:${site.python.line}`))));
}

function showSupport(backend) {
  const words = { supported: "Supported", caveat: "Supported, with caveats,", unknown: "Not sure to run", unsupported: "Unsupported" };
  const counts = Object.keys(words).reverse().filter((verdict) => backend.counts[verdict] > 0)
    .map((verdict) => `${backend.counts[verdict].toLocaleString("en")} ${verdict}`);
  const basis = backend.measured ? `measured against ${backend.measured}` : "from documents, not measured";
  fill(byId("verdict"), { class: backend.verdict }, [
    html("p", {}, html("strong", {}, `${words[backend.verdict]} on ${backend.name}`), counts.join(", ")),
    html("p", { class: "muted" }, `The rules are ${basis}.`, backend.deny_list && " They list only known failures."),
  ]).hidden = false;
  fill(byId("findings"), {}, backend.causes.map(showCause)).hidden = backend.causes.length === 0;
}

function showChanges(comparison) {
  const growth = (amount, format) =>
    amount === 0 ? "" : html("span", { class: amount > 0 ? "up" : "down" }, `${amount > 0 ? "+" : "−"}${format(Math.abs(amount))}`);
  const total = (cost) => () => {
    const format = /bytes|memory/.test(cost.name) ? formatBytes : formatAmount;
    return [cost.name.replace("_", " "), format(cost.before), format(cost.after), growth(cost.after - cost.before, format)];
  };
  const line = (one) => () => [
    [sourceLink(one.after ?? one.before) || "(none)",
     one.before !== one.after && html("span", { class: "muted" }, one.before === null ? " new" : one.after === null ? " gone" : ` was ${one.before}`)],
    growth(one.flops, formatAmount), growth(one.bytes_accessed, formatBytes), growth(one.bytes_at_peak, formatBytes),
    growth(one.collective_bytes, formatBytes)];
  fill(byId("changes"), {}, [
    html("p", { class: "muted" }, `${comparison.equal ? "Nothing has changed since" : "Since"} ${comparison.before.file}`),
    comparison.cost.length > 0 && table(["Total", "#Before", "#After", "#Change"], comparison.cost.map(total)),
    comparison.by_source.length > 0 && table(["Python line", "#Flops", "#Accessed", "#At the peak", "#Collectives"], comparison.by_source.map(line)),
    comparison.notes.map((note) => html("p", { class: "muted" }, note)),
  ]).hidden = false;
}

document.title = `${stats.module} - hlotool report`;
byId("title").textContent = stats.module;
byId("subtitle").textContent = `${stats.file}: ${counted(stats.instructions, "instruction")} in ${counted(stats.computations, "computation")}`;
showFigures();
dataOf("support")?.inputs[0].modules[0].backends.forEach(showSupport);
dataOf("diff")?.modules.forEach(showChanges);
byId("collectives").hidden = stats.each_collective.length === 0;
fill(byId("contents"), {}, [...document.querySelectorAll("section:not([hidden])")]
  .map((section) => html("a", { href: `#${section.id}` }, section.querySelector("h2").textContent)));
