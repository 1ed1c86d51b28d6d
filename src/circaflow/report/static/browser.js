// The gene table, and the panel that shows one gene.
const PAGE_SIZE = 14;
const byId = (id) => document.getElementById(id);
const hasRhythms = Boolean(column("p"));
const view = { sort: hasRhythms ? "q" : "sd", isDescending: !hasRhythms, page: 0, genes: [] };
const isChanged = (word) => word !== "" && word !== "none";

function shown(field, gene, digits = 2) {
  const value = field.get(gene);
  if (field.kind === "word") return value === "none" ? "" : value;
  if (Number.isNaN(value)) return "";
  if (field.key === "peak_time") return (value.toFixed(1) % axis.period).toFixed(1);
  // A fold change for one year of age is small, and must not read as none.
  if (field.key === "log2_fold_change" && Math.abs(value) < 0.1) digits = 3;
  if (field.kind === "number") return value.toFixed(digits).replace(/^-(0\.0+)$/, "$1");
  return value < 0.001 ? value.toExponential(0) : value.toPrecision(2);
}

function fields() {
  const [own, pair] = [+byId("condition").value, +byId("contrast").value];
  const rhythmChanges = (gene) => isChanged(column("change", pair).get(gene));
  return [
    { key: "symbol", kind: "name", get: symbolOf, title: "Gene" },
    { ...column("q"), title: "Rhythm q", passes: column("rhythmic")?.get, order: column("p")?.get },
    { ...column("amplitude", own), title: "Amplitude (log2)", isLargeFirst: true },
    { ...column("peak_time", own), title: axis.peakLabel },
    { ...column("change", pair), title: "Change", isLargeFirst: true },
    { ...column("change_q", pair), title: "Change q", passes: rhythmChanges },
    { ...column("log2_fold_change", pair), title: "Fold change (log2)", isLargeFirst: true },
    { ...column("level_q", pair), title: "Level q", passes: column("level_differs", pair)?.get },
    { ...(data.contrasts.length ? {} : column("mean")), title: "Mean (log2)", isLargeFirst: true },
    { ...column("sd"), title: "SD (log2)", isLargeFirst: true },
  ].filter((field) => field.key);
}

function filters() {
  const pair = +byId("contrast").value;
  const change = column("change", pair);
  const found = { "All genes": () => true };
  if (hasRhythms) found["Rhythmic"] = column("rhythmic").get;
  if (change) {
    found["Any change of rhythm"] = (gene) => isChanged(change.get(gene));
    for (const word of Object.keys(data.changeWords).filter((each) => change.words.includes(each))) {
      found[`${word}: ${data.changeWords[word]}`] = (gene) => change.get(gene) === word;
    }
    found["Mean level changed"] = column("level_differs", pair).get;
  }
  if (data.clock.length) found["Core clock genes"] = (gene) => gene < data.clock.length;
  return found;
}

function sorted(genes) {
  const field = fields().find(({ key }) => key === view.sort);
  const sign = view.isDescending ? -1 : 1;
  const keys = [];
  for (const gene of genes) keys[gene] = (field.order ?? field.get)(gene);
  if (field.kind === "word") for (const gene of genes) keys[gene] = shown(field, gene);
  const isBlank = (gene) => keys[gene] === "" || Number.isNaN(keys[gene]);
  const isText = typeof keys[genes[0]] === "string";
  const compare = isText ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
  const known = genes.filter((gene) => !isBlank(gene));
  return known.sort((a, b) => sign * compare(keys[a], keys[b])).concat(genes.filter(isBlank));
}

function listGenes() {
  const query = byId("search").value;
  const keep = filters()[byId("filter").value];
  const tiers = query.trim() ? search(query) : [[...data.genes.keys()]];
  view.genes = tiers.flatMap((genes) => sorted(genes.filter((gene) => keep(gene))));
  view.page = 0;
  drawTable();
}

function heading(field) {
  const cell = html("th", {}, html("button", {}, field.title));
  if (field.key === view.sort) cell.ariaSort = view.isDescending ? "descending" : "ascending";
  cell.onclick = () => {
    view.isDescending = field.key === view.sort ? !view.isDescending : Boolean(field.isLargeFirst);
    view.sort = field.key;
    listGenes();
  };
  return cell;
}

function nameOf(gene) {
  const id = data.symbols[gene] ? [" ", html("small", {}, data.genes[gene])] : [];
  return [html("b", {}, symbolOf(gene)), ...id];
}

function drawTable() {
  const [name, ...numbers] = fields();
  const first = view.page * PAGE_SIZE;
  const page = view.genes.slice(first, first + PAGE_SIZE);
  const rows = page.map((gene) => {
    const cells = numbers.map((field) =>
      html("td", { class: field.passes?.(gene) ? "passes" : "" }, shown(field, gene)),
    );
    const row = html("tr", { tabindex: 0, "data-gene": gene }, html("td", {}, ...nameOf(gene)), ...cells);
    row.onclick = () => showGene(gene);
    row.onkeydown = (event) => event.key === "Enter" && showGene(gene);
    return row;
  });
  const table = byId("gene-table");
  table.tHead.replaceChildren(html("tr", {}, ...[name, ...numbers].map(heading)));
  table.tBodies[0].replaceChildren(...rows);
  const [from, to, total] = [first + 1, first + page.length, view.genes.length].map((count) =>
    count.toLocaleString("en"),
  );
  byId("count").textContent = page.length ? `${from} to ${to} of ${total}` : "No gene matches.";
  byId("previous").disabled = view.page === 0;
  byId("next").disabled = first + PAGE_SIZE >= view.genes.length;
  markShownGene();
}

function markShownGene() {
  for (const row of byId("gene-table").tBodies[0].rows) {
    row.classList.toggle("chosen", +row.dataset.gene === view.gene);
  }
}

function factTable(gene, names, headings) {
  const present = Object.entries(headings).filter(([key]) => column(key, 0));
  if (!present.length) return "";
  const cell = (key, of) => html("td", {}, shown(column(key, of), gene, key === "peak_shift" ? 1 : 2));
  const rows = names.map((name, of) =>
    html("tr", {}, html("td", {}, name), ...present.map(([key]) => cell(key, of))),
  );
  const titles = present.map(([, title]) => html("th", {}, title));
  return html("table", {}, html("tr", {}, html("th"), ...titles), ...rows);
}

function remark(gene) {
  if (gene >= data.analysed) return "This gene was not analysed: its expression is too low.";
  const status = column("status")?.get(gene) ?? "ok";
  if (status !== "ok") return `This gene was not tested: ${status.replaceAll("_", " ")}.`;
  return gene < data.drawn ? "" : "This gene's points were left out to keep the file small.";
}

function showGene(gene) {
  view.gene = gene;
  byId("gene-name").replaceChildren(...nameOf(gene));
  byId("gene-chart").replaceChildren(geneChart(gene, 420, 270));
  const own = { amplitude: "Amplitude (log2)", peak_time: axis.peakLabel, own_p: "Rhythm p" };
  const changes = { amplitude_change: "Amplitude change (log2)", peak_shift: "Peak shift (h)", change_q: "Change q" };
  const tables = [factTable(gene, data.conditions, own), factTable(gene, data.contrasts, changes)];
  const note = remark(gene) && html("p", { class: "note" }, remark(gene));
  byId("gene-facts").replaceChildren(note, ...(gene < data.analysed ? tables : []));
  markShownGene();
}
