// An explorer's controls. Each builder makes one, and returns a function that shows on it the
// position that is wanted, and the position of the picture. Its label always follows the picture.
function add(parent, tag, attributes = {}, text = "") {
  const node = ["svg", "g", "circle"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

function addButton(parent, label, action) {
  const button = add(parent, "button", { type: "button" }, label);
  button.addEventListener("click", action);
  return button;
}

const builders = {
  slider(bar, { label, texts }, _now, move) {
    const row = add(bar, "label", { class: "bv-slider" });
    add(row, "span", {}, label);
    const input = add(row, "input", { type: "range", min: 0, max: texts.length - 1, "aria-label": label });
    const value = add(row, "b", { "aria-hidden": "true" });
    value.style.minWidth = `${Math.max(...texts.map((text) => text.length))}ch`;
    input.addEventListener("input", () => move(input.valueAsNumber));
    return (wanted, shown) => {
      input.value = wanted;
      input.setAttribute("aria-valuetext", texts[wanted]);
      value.textContent = texts[shown];
    };
  },
  choice(bar, { label, texts }, _now, move) {
    const group = add(bar, "form", { role: "radiogroup", "aria-label": label });
    add(group, "span", {}, label);
    const inputs = texts.map((text, index) => {
      const row = add(group, "label");
      const input = add(row, "input", { type: "radio", name: "choice" });
      input.addEventListener("change", () => move(index));
      row.append(text);
      return input;
    });
    return (_wanted, shown) => (inputs[shown].checked = true);
  },
  button(bar, { label, texts }, now, move) {
    const row = add(bar, "div");
    addButton(row, label, () => move((now() + 1) % texts.length));
    const value = add(row, "span");
    return (_wanted, shown) => (value.textContent = texts[shown]);
  },
  player(bar, control, now, move) {
    const row = add(bar, "div");
    const last = control.texts.length - 1;
    let timer = null;
    const pause = () => {
      clearTimeout(timer);
      timer = null;
      play.textContent = "Play";
    };
    const step = () => {
      move(now() < last ? now() + 1 : 0);
      if (now() === last || !row.isConnected || play.matches(":disabled")) return pause();
      timer = setTimeout(step, Math.max(60, 700 / (1 + now() / 3))); // slowly at first
      play.textContent = "Pause";
    };
    const byHand = (index) => move(index, pause());
    addButton(row, "Draw one", () => byHand(Math.min(now() + 1, last)));
    const play = addButton(row, "Play", () => (timer ? pause() : step()));
    play.style.minWidth = "4.6em";
    addButton(row, "Start again", () => byHand(0));
    return builders.slider(bar, control, now, byHand);
  },
};
