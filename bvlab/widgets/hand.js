// Points to move up and down. Python has computed how each curve follows them, as weights to blend
// or as a table to look in. All lengths are those of the SVG, where down is positive.
function addHandles(hand, { bar, panels, caption, model, move, isLocked }) {
  const [left, top, width, height] = model.get("frame").area;
  const heights = () => model.get("heights");
  const change = (by) => (-by * hand.unit).toFixed(hand.decimals).replace(/^(?!-)/, "+").replace("-", "−");
  let active = hand.first;

  const put = (index, wanted) => {
    if (isLocked()) return;
    active = index;
    const inside = Math.round(Math.max(0, Math.min(height, wanted)));
    const nearest = (a, b) => (Math.abs(b - inside) < Math.abs(a - inside) ? b : a);
    // A table holds one moved point at a time.
    const others = hand.levels ? hand.start : heights();
    const own = hand.levels ? hand.levels[index].reduce(nearest) : inside;
    move("heights", others.map((old, i) => (i === index ? own : old)));
  };
  const follow = ({ base, weights, table }) => {
    const moved = heights().flatMap((y, i) => (y === hand.start[i] ? [] : [i]));
    if (table) return moved.length ? table[moved[0]][hand.levels[moved[0]].indexOf(heights()[moved[0]])] : base;
    return base.map((y, j) => moved.reduce((sum, i) => sum + weights[i][j] * (heights()[i] - hand.start[i]), y));
  };
  const arrows = (ys, way, isOut, level) =>
    ys.flatMap((y, j) => (isOut(y) && !isOut(ys[j - 1] ?? level) ? [`M${hand.grid[j]} ${level}${hand[way]}`] : []));

  addButton(add(bar, "div"), "Put back", () => move("heights", hand.start));
  add(bar, "span", { class: "bv-quiet" }, hand.advice);
  const readout = hand.needsKernel ? null : caption;
  panels.setAttribute("role", "group");

  const groups = hand.curves.map((curve, p) => {
    const svg = panels.children[p];
    const group = add(svg, "g", { transform: `translate(${left} ${top})`, class: "bv-handles" });
    const where = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(group.getScreenCTM().inverse());
    const nearestTo = (distance) => hand.x.map((_, i) => i).reduce((a, b) => (distance(b) < distance(a) ? b : a));
    const handles = hand.x.map((x, i) => {
      const name = `${curve.title}: ${hand.names[i]}`;
      const range = { "aria-valuemin": 0, "aria-valuemax": height, "aria-orientation": "vertical" };
      const handle = add(group, "g", { role: "slider", "aria-label": name, ...range });
      add(handle, "circle", { cx: x, r: 70, fill: "transparent" });
      add(handle, "circle", { cx: x, r: hand.x.length > 60 ? 14 : 25, fill: hand.colour, stroke: "#fff", "stroke-width": 5 });
      handle.addEventListener("keydown", (event) => {
        const across = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
        const down = { ArrowUp: -1, ArrowDown: 1 }[event.key];
        if (!across && !down) return;
        event.preventDefault();
        event.stopPropagation();
        if (down) return put(i, heights()[i] + down * hand.step);
        active = Math.max(0, Math.min(hand.x.length - 1, i + across));
        show();
        handles[active].focus();
      });
      return handle;
    });
    // A sketch is drawn by sweeping across the panel. A training point is taken hold of.
    const surface = hand.needsKernel ? svg : group;
    surface.classList.add("bv-surface");
    let last = null;
    const drag = (event) => {
      const { x, y } = where(event);
      if (!hand.needsKernel) return put(active, y);
      const [from, to] = [active, nearestTo((i) => Math.abs(hand.x[i] - x))];
      for (let i = from + Math.sign(to - from); i !== to; i += Math.sign(to - from)) {
        put(i, last + ((y - last) * (i - from)) / (to - from));
      }
      put(to, (last = y));
    };
    surface.addEventListener("touchstart", (event) => isLocked() || event.preventDefault(), { passive: false });
    surface.addEventListener("pointerdown", (event) => {
      const { x, y } = where(event);
      if (isLocked() || x < -70 || x > width + 70) return;
      event.preventDefault();
      active = nearestTo((i) => Math.hypot(hand.x[i] - x, hand.needsKernel ? 0 : heights()[i] - y));
      surface.setPointerCapture(event.pointerId);
      if (hand.needsKernel) drag(event);
      show();
      handles[active].focus({ preventScroll: true });
    });
    surface.addEventListener("pointermove", (event) => surface.hasPointerCapture(event.pointerId) && drag(event));
    return handles;
  });

  // In each panel the last three layers are the curve, its points, and the arrows at the edges.
  function show() {
    const shifts = hand.curves.map((curve, p) => {
      const ys = follow(curve);
      const [line, dots, edges] = [...panels.children[p].parts[2].children].slice(-3);
      const within = (y) => Math.round(Math.max(-30 * height, Math.min(30 * height, y)));
      line.querySelector("path").setAttribute("d", `M${ys.map((y, j) => `${hand.grid[j]} ${within(y)}`).join(" ")}`);
      dots.style.display = "none";
      const marks = [
        ...arrows(ys, "up", (y) => y < -0.02 * height, 0.035 * height),
        ...arrows(ys, "down", (y) => y > 1.02 * height, 0.965 * height),
      ];
      edges.innerHTML = edges.markup = `<path d="${marks.join("")}" fill="${curve.colour}"/>`;
      groups[p].forEach((handle, i) => {
        handle.setAttribute("transform", `translate(0 ${heights()[i]})`);
        handle.setAttribute("tabindex", i === active && !isLocked() ? 0 : -1);
        handle.setAttribute("aria-disabled", isLocked());
        handle.setAttribute("aria-valuenow", height - heights()[i]);
        handle.setAttribute("aria-valuetext", `moved by ${change(heights()[i] - hand.start[i])}`);
      });
      return `${curve.title} ${change(ys[hand.places[active]] - curve.base[hand.places[active]])}`;
    });
    if (readout && heights().some((y, i) => y !== hand.start[i])) {
      const own = change(heights()[active] - hand.start[active]);
      readout.textContent = `This point has moved by ${own}. At its x, the fits have moved by: ${shifts.join(", ")}.`;
    } else if (readout) readout.textContent = hand.caption;
  }
  return show;
}
