// Starts reveal.js, gives the slides the screen's shape, and fits each slide's content.
(() => {
  const USUAL = 34; // pixels
  const shape = () => {
    const aspect = Math.min(Math.max(innerWidth / innerHeight || 2, 4 / 3), 16 / 9);
    const height = Math.round(Math.sqrt((1280 * 720) / aspect));
    return { width: Math.round(height * aspect), height };
  };

  const fit = (slide) => {
    const body = slide.querySelector(".body");
    if (!body) return;
    const column = body.firstElementChild;
    const spills = () =>
      body.scrollHeight > body.clientHeight + 1 ||
      [...column.children].some((block) => block.scrollWidth > block.clientWidth + 1);
    // A few words, a short listing or a small table may grow past the usual size, while there is room.
    const plain = !column.querySelector(":scope > :not(.text, .printed, .table, .code)");
    const growth = plain ? (column.querySelector(".text") ? 6 : 11) : 0;
    for (let size = USUAL / 0.96 ** growth; size > 1; size *= 0.96) {
      body.style.fontSize = `${size}px`;
      body.classList.toggle("roomy", size > USUAL + 0.5);
      if (!spills()) break;
    }
  };
  const fitAll = () => Reveal.getSlides().forEach(fit);
  const fitCurrent = () => fit(Reveal.getCurrentSlide());

  Reveal.initialize({
    ...shape(),
    margin: 0,
    minScale: 0.05,
    maxScale: 10,
    center: false,
    controls: false,
    hash: true,
    hashOneBasedIndex: true,
    transition: "none",
    viewDistance: 1000, // a slide that is not laid out cannot be fitted
    mobileViewDistance: 1000,
    scrollActivationWidth: null,
    plugins: [RevealNotes],
  }).then(fitAll);
  addEventListener("resize", () => {
    Reveal.configure(shape());
    fitAll();
  });
  for (const event of ["slidechanged", "fragmentshown", "fragmenthidden"]) Reveal.on(event, fitCurrent);

  // The speaker view's copy of the deck reports each move that it was told to make. A late report
  // would pull the deck back.
  const isOrder = ({ data }) => typeof data === "string" && data.includes('"method":"setState"');
  if (new URLSearchParams(location.search).has("receiver")) {
    const reports = new URLSearchParams(location.search).get("postMessageEvents") === "true";
    const hush = (event) => {
      if (!isOrder(event)) return;
      Reveal.getConfig().postMessageEvents = false;
      setTimeout(() => (Reveal.getConfig().postMessageEvents = reports));
    };
    addEventListener("message", hush, true);
  }
  let speaker;
  const open = window.open;
  window.open = (...given) => (speaker = open(...given));
  Reveal.on("slidechanged", () => speaker?.document?.querySelector("#speaker-controls")?.scrollTo(0, 0));

  // Keep Tab off the slides that are out of sight.
  const confine = () => Reveal.getSlides().forEach((s) => (s.inert = s !== Reveal.getCurrentSlide() && !Reveal.isOverview()));
  for (const event of ["ready", "slidechanged", "overviewshown", "overviewhidden"]) Reveal.on(event, confine);

  for (const widget of document.querySelectorAll(".explorer, .checkin")) {
    widget.dataset.preventSwipe = "";
    if (widget.matches(".checkin")) widget.addEventListener("click", fitCurrent);
  }

  // A control keeps the keys only if the keyboard brought the focus to it. Page Up and Page Down,
  // which are what a clicker sends, always turn the slide, and Escape lets go of the control.
  let tabbed = false;
  addEventListener("pointerdown", () => (tabbed = false), true);
  addEventListener(
    "keydown",
    (event) => {
      tabbed ||= event.key === "Tab";
      const control = document.activeElement;
      if (!control.closest(".explorer, .checkin")) return;
      if (!tabbed || ["PageUp", "PageDown", "Escape"].includes(event.key)) control.blur();
      if (event.key === "Escape" || (event.key === " " && tabbed)) event.stopPropagation();
    },
    true,
  );
})();
