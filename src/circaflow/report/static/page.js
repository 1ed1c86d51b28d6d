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

for (const key of data.conditions.length > 1 ? document.querySelectorAll(".key") : []) {
  key.append(...data.conditions.map((name, place) => html("span", {}, swatch(place), " ", name)));
}
for (const gene of byId("clock") ? data.clock.keys() : []) {
  const card = html("a", { href: "#genes" }, symbolOf(gene), geneChart(gene, 190, 135, true));
  card.onclick = () => showGene(gene);
  byId("clock").append(card);
}
for (const figure of document.querySelectorAll("figure")) {
  const button = html("button", {}, "Save as SVG");
  button.onclick = () => save(`${figure.dataset.name}.svg`, figure.querySelector("img").src);
  figure.querySelector("figcaption").append(button);
}
findGenes();
