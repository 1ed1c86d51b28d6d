// Wiring the controls, and drawing what is seen first.
function offerFilters() {
  const chosen = byId("filter").value;
  const options = Object.keys(filters()).map((name) => new Option(name, name, false, name === chosen));
  byId("filter").replaceChildren(...options);
}

function offer(id, names) {
  byId(id).append(...names.map((name, place) => new Option(name, place)));
  byId(id).parentElement.hidden = names.length < 2;
}

function turnPage(by) {
  view.page += by;
  drawTable();
}

function findGenes() {
  listGenes();
  if (view.genes.length) showGene(view.genes[0]);
}

function conditionSwitch(name, place) {
  const button = html("button", { "aria-pressed": !hidden.has(place) }, swatch(place), " ", name);
  button.title = "Show or hide this condition";
  button.onclick = () => {
    if (!hidden.delete(place)) hidden.add(place);
    drawKeysAndClock();
    showGene(view.gene);
  };
  return button;
}

function clockCard(gene) {
  const card = html("a", { href: "#genes" }, symbolOf(gene), geneChart(gene, 190, 135, true));
  card.onclick = () => showGene(gene);
  return card;
}

function drawKeysAndClock() {
  for (const key of data.conditions.length > 1 ? document.querySelectorAll(".key") : []) {
    key.replaceChildren(...data.conditions.map(conditionSwitch));
  }
  byId("clock")?.replaceChildren(...data.clock.map((_, gene) => clockCard(gene)));
}

offer("condition", hasRhythms ? data.conditions : []);
offer("contrast", data.contrasts);
offerFilters();
byId("search").oninput = byId("filter").onchange = findGenes;
byId("condition").onchange = listGenes;
byId("contrast").onchange = () => {
  offerFilters();
  listGenes();
};
byId("previous").onclick = () => turnPage(-1);
byId("next").onclick = () => turnPage(1);
byId("export").onclick = () => exportGenes(view.genes);

for (const figure of document.querySelectorAll("figure")) {
  const button = html("button", {}, "Save as SVG");
  button.onclick = () => save(`${figure.dataset.name}.svg`, figure.querySelector("img").src);
  figure.querySelector("figcaption").append(button);
}
drawKeysAndClock();
findGenes();
