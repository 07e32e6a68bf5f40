// A search result quotes a page's open text: no menus, no folds, and no TeX.
const LETTERS = {
  alpha: "α", beta: "β", gamma: "γ", delta: "δ", theta: "θ", kappa: "κ", lambda: "λ", mu: "μ",
  nu: "ν", pi: "π", rho: "ρ", sigma: "σ", tau: "τ", phi: "φ", mid: "|", le: "≤", ge: "≥",
};

// A formula of letters, digits and plain signs reads well enough as it is.
function inPlainText(formula) {
  const text = formula.trim().slice(2, -2).replace(/\\(\w+)/g, (tex, name) => LETTERS[name] ?? tex);
  return /[\\{}^_]/.test(text) ? "…" : text;
}

Search.htmlToText = (html, anchor) => {
  const article = new DOMParser().parseFromString(html, "text/html").querySelector("article");
  const leftOut = "details, .cell_output, .downloads, .explorer, .headerlink, script, style";
  article.querySelectorAll(leftOut).forEach((element) => element.remove());
  article.querySelectorAll(".math").forEach((math) => math.replaceWith(inPlainText(math.textContent)));
  const section = anchor && article.querySelector(`[id="${anchor.slice(1)}"]`);
  return (section || article).textContent.replace(/\s+/g, " ");
};
