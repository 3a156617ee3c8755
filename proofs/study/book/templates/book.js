// The book reads without this. It only unfolds proofs.
function unfoldTarget() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  const proof = target?.closest("article")?.querySelector(".proof");
  if (proof) proof.open = true;
}
addEventListener("hashchange", unfoldTarget);
unfoldTarget();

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
