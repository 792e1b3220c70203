// Shows an explorer's controls, and the frame that Python computed for their position. The frames
// are stored with the widget if they fit. If not, the kernel sends each one as it is wanted.
function render({ model, el, host }) {
  // A pattern borrowed from an explorer on a hidden slide would not paint, so each has its own.
  const hatch = `bv-hatch-${(globalThis.bvExplorers = (globalThis.bvExplorers ?? 0) + 1)}-`;
  const fill = (node, markup) => {
    if (node.markup !== markup) node.innerHTML = (node.markup = markup).replaceAll("bv-hatch-", hatch);
  };
  const resize = (parent, count, make) => {
    while (parent.children.length > count) parent.lastChild.remove();
    while (parent.children.length < count) make();
  };

  el.classList.add("bv-explorer");
  const bar = add(el, "fieldset", { class: "bv-controls", "aria-label": "Controls" });
  const legend = add(el, "div", { class: "bv-legend" });
  const panels = add(el, "div", { class: "bv-panels", role: "img", "aria-label": model.get("alt") });
  const caption = add(el, "p", { class: "bv-caption", "aria-live": "polite" });
  const status = add(el, "p", { class: "bv-status", role: "status" });
  const controls = model.get("controls");
  let stored, showHand, telling, waiting;

  const needsKernel = () => !model.get("stored") || Boolean(stored?.hand?.needsKernel);
  const isLocked = () => needsKernel() && !host.isAwake();
  const move = (name, value) => {
    model.set(name, value);
    // With the frames here, the kernel need only hear where a move ends.
    clearTimeout(telling);
    if (needsKernel() || !stored) model.save_changes();
    else telling = setTimeout(() => model.save_changes(), 400);
  };
  const setters = controls.map((control, j) =>
    builders[control.kind](
      bar,
      control,
      () => model.get("position")[j],
      (index) => move("position", model.get("position").map((old, i) => (i === j ? index : old))),
    ),
  );

  const storedFrame = (position) => {
    const thaw = (part) => (Array.isArray(part) ? part.map(thaw) : stored.pool[part]);
    const values = thaw(stored.frames[controls.reduce((i, c, j) => i * c.texts.length + position[j], 0)]);
    return { ...Object.fromEntries(stored.keys.map((key, i) => [key, values[i]])), position };
  };

  const draw = (frame) => {
    const [x, y, width, height] = frame.area;
    resize(panels, frame.panels.length, () => {
      const svg = add(panels, "svg", { viewBox: `0 0 ${frame.size.join(" ")}` });
      svg.parts = [add(svg, "g"), add(svg, "g"), add(svg, "svg", { x, y, width, height })];
    });
    panels.dataset.count = frame.panels.length;
    frame.panels.forEach(([axes, words, ...layers], i) => {
      const [axesNode, wordsNode, area] = panels.children[i].parts;
      fill(axesNode, axes);
      fill(wordsNode, words);
      resize(area, layers.length, () => add(area, "g"));
      layers.forEach((layer, k) => fill(area.children[k], layer));
    });
    fill(legend, frame.legend);
    if (caption.textContent !== frame.caption) caption.textContent = frame.caption;
  };

  function show() {
    const frame = stored?.frames ? storedFrame(model.get("position")) : model.get("frame");
    const lags = (name) => needsKernel() && frame[name] && `${frame[name]}` !== `${model.get(name)}`;
    const behind = ["position", "heights"].filter(lags);
    if (isLocked() && behind.length) return model.set(behind[0], frame[behind[0]]);
    draw(frame);
    showHand?.();
    setters.forEach((set, j) => set(model.get("position")[j], frame.position[j]));
    bar.disabled = isLocked();
    el.classList.toggle("bv-behind", behind.length > 0);
    status.textContent = isLocked() ? host.wake : "";
    clearTimeout(waiting);
    const wait = () => (status.textContent = `Waiting for the kernel. ${host.wake}`);
    if (behind.length) waiting = setTimeout(wait, 1500);
  }

  const use = (unpacked) => {
    stored = unpacked;
    if (stored.hand) showHand = addHandles(stored.hand, { bar, panels, caption, model, move, isLocked });
    show();
  };
  const unpack = (text) => {
    const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  };

  for (const name of ["position", "heights", "frame"]) model.on(`change:${name}`, show);
  host.onChange(show);
  show();
  const given = model.get("stored");
  if (given) typeof given === "string" ? unpack(given).then(use) : use(given);
}
