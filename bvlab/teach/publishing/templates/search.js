// Searches the text of every page. Its index is a script, which a page opened from a file may load.
for (const box of document.querySelectorAll(".search")) {
  const [input, results] = [box.querySelector("input"), box.querySelector("ul")];
  // Accents, hyphens and American spelling make no difference.
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}|-/gu, "").toLowerCase().replace(/z/g, "s").replace(/our/g, "or");
  const add = (parent, tag, textContent = "") => parent.appendChild(Object.assign(document.createElement(tag), { textContent }));
  const search = () => {
    const words = plain(input.value).split(/\s+/).filter(Boolean);
    const weight = ({ title, text }) => words.reduce((sum, w) => sum + 20 * plain(title).includes(w) + plain(text).split(w).length, 0);
    const found = (window.bvIndex ?? []).filter(({ title, text }) => words.every((w) => plain(`${title} ${text}`).includes(w)));
    results.replaceChildren();
    if (!words.length || !window.bvIndex) return;
    if (!found.length) add(results, "li", "Nothing found.");
    for (const { title, page, href, text } of found.sort((a, b) => weight(b) - weight(a)).slice(0, 12)) {
      const link = add(add(results, "li"), "a");
      const start = Math.max(0, text.toLowerCase().indexOf(words[0]) - 30);
      link.href = href;
      add(link, "b", title);
      add(link, "small", `${page}: ${start ? "…" : ""}${text.slice(start, start + 100)}…`);
    }
  };
  const load = () => (Object.assign(add(document.head, "script"), { onload: search }).src = "search-index.js");
  input.addEventListener("input", load, { once: true });
  input.addEventListener("input", search);
  input.addEventListener("keydown", ({ key }) => key === "Enter" && results.querySelector("a")?.click());
}
