// The book reads without this. It only folds, hides and scrolls what is already on the page.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const folds = all("details");
const sliders = all(".run input");

// Stepping through a run

function showDay(slider) {
  const run = slider.closest(".run");
  all(".day", run).forEach((day, index) => (day.hidden = index + 1 != slider.value));
  const [back, next] = all("button", run);
  back.ariaDisabled = slider.value == slider.min;
  next.ariaDisabled = slider.value == slider.max;
}

for (const slider of sliders) {
  slider.parentElement.hidden = false;
  slider.addEventListener("input", () => showDay(slider));
  for (const button of all("button", slider.parentElement)) {
    button.addEventListener("click", () => {
      slider.stepUp(button.value);
      showDay(slider);
    });
  }
  showDay(slider);
}

// Unfolding

function unfold(hash) {
  let target;
  try {
    target = document.getElementById(decodeURIComponent(hash.slice(1)));
  } catch {
    return; // the address has a stray %
  }
  const proof = target?.querySelector(":scope > .proof");
  for (let fold = proof ?? target; fold; fold = fold.parentElement) {
    if (fold.localName == "details") fold.open = true;
  }
  return target;
}

for (const button of all(".tools button")) {
  let unfolded = false;
  button.hidden = false;
  button.addEventListener("click", () => {
    unfolded = !unfolded;
    for (const fold of all(".proof, .asides, .facts")) fold.open = unfolded;
    button.textContent = `${unfolded ? "Fold" : "Unfold"} all proofs`;
  });
}

// Back and Forward. Each entry of the history keeps the view that the reader left.

const view = () => ({
  open: folds.map(fold => fold.open),
  days: sliders.map(slider => slider.value),
  top: scrollY,
});

function restore({ open, days, top }) {
  folds.forEach((fold, index) => (fold.open = open[index]));
  sliders.forEach((slider, index) => {
    slider.value = days[index];
    showDay(slider);
  });
  scrollTo(0, top);
}

let saving;
function save() {
  clearTimeout(saving);
  history.replaceState(view(), "");
}

function arrive() {
  clearTimeout(saving);
  if (history.state) restore(history.state);
  else unfold(location.hash)?.scrollIntoView();
}

history.scrollRestoration = "manual";
addEventListener("popstate", arrive);
addEventListener("submit", save);
addEventListener("click", event => {
  const link = event.target.closest("a");
  if (!link) return;
  save();
  if (link.pathname != location.pathname) return;
  if (link.href == location.href) history.replaceState(null, ""); // or its folds would come back
  unfold(link.hash);
});

// The font changes every height, so the place is taken again once it is there.
document.fonts.load('1em "Book Math"').finally(() => {
  arrive();
  for (const change of ["scroll", "toggle", "click", "input"]) {
    addEventListener(change, () => {
      clearTimeout(saving);
      saving = setTimeout(save, 100);
    }, { capture: true });
  }
  document.body.dataset.ready = "";
});

// Printing, in browsers whose style sheets cannot unfold a proof

addEventListener("beforeprint", () => {
  const before = view();
  for (const fold of all(".proof, .asides, .letters")) fold.open = true;
  addEventListener("afterprint", () => restore(before), { once: true });
});

// Searching the list of all results

const SPELLINGS = { "⁄": "/", "−": "-", "’": "'", "≤": "<=", "≥": ">=", "√": "sqrt", "β": "beta", "η": "eta", "φ": "phi", "α": "alpha", "ε": "epsilon", "ised": "ized" };
const OTHERWISE_SPELLED = new RegExp(Object.keys(SPELLINGS).join("|"), "g");
const plain = text => text.normalize("NFKD").toLowerCase().replace(OTHERWISE_SPELLED, found => SPELLINGS[found]);

function search(query) {
  const words = plain(query).split(/\s+/).filter(Boolean);
  const matches = text => words.every(word => text.includes(word));
  const read = (selector, within) => all(selector, within).map(each => plain(each.textContent)).join(" ");
  let count = 0;
  for (const section of all(".listed")) {
    const items = all("li", section);
    for (const item of items) {
      const isPlain = matches(`${read("h2", section)} ${read("li > a, .name, p:not(.within)", item)}`);
      for (const line of all(".within", item)) line.hidden = isPlain || !matches(plain(line.textContent));
      item.hidden = !isPlain && all(".within", item).every(line => line.hidden);
      count += !item.hidden;
    }
    section.hidden = items.every(item => item.hidden);
  }
  found.textContent = words.length ? `${count || "Nothing"} found for “${query}”.` : everything;
}

const found = document.getElementById("found");
const everything = found?.textContent;
if (found) {
  const box = document.querySelector("nav input");
  box.value = new URLSearchParams(location.search).get("q") ?? "";
  box.addEventListener("input", () => {
    history.replaceState(null, "", `?${new URLSearchParams({ q: box.value })}`);
    search(box.value);
  });
  search(box.value);
}

arrive();
