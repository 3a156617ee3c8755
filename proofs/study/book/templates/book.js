// The book reads without this. It only unfolds proofs, and centres graphs on a narrow screen.
function unfoldTarget() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  const proof = target?.closest("article")?.querySelector(".proof");
  if (proof) proof.open = true;
}
addEventListener("hashchange", unfoldTarget);
unfoldTarget();

for (const graph of document.querySelectorAll(".graph:not(.wide)")) {
  graph.scrollLeft = (graph.scrollWidth - graph.clientWidth) / 2;
}

const buttons = document.querySelectorAll(".tools button");
let unfolded = false;
for (const button of buttons) {
  button.hidden = false;
  button.addEventListener("click", () => {
    unfolded = !unfolded;
    for (const fold of document.querySelectorAll(".proof, .facts")) fold.open = unfolded;
    for (const each of buttons) each.textContent = `${unfolded ? "Fold" : "Unfold"} all proofs`;
  });
}
