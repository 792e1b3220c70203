// A question whose reasons appear only once the reader has committed to a choice.
function render({ model, el, host }) {
  const add = (parent, tag, properties = {}) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));

  el.classList.add("bv-checkin");
  const choices = model.get("choices");
  const form = add(el, "form");
  const group = add(form, "fieldset");
  add(group, "legend", { textContent: model.get("question") });
  const commit = add(form, "button", { type: "button", textContent: "Check my answer", disabled: true });
  const reason = add(form, "p", { className: "bv-reason" });
  reason.setAttribute("aria-live", "polite");
  const inputs = choices.map(({ text }) => {
    const row = add(group, "label");
    const input = add(row, "input", { type: "radio", name: "choice" });
    add(row, "span", { textContent: text });
    return input;
  });

  // The browser remembers an answer when its cell is run again. A deck starts afresh for each class.
  const isDeck = Boolean(el.closest(".reveal"));
  const key = `bvlab ${host.place} ${model.get("question")}`;
  const inStorage = (use) => {
    try {
      return isDeck || !host.place ? null : use(localStorage);
    } catch {
      return null; // storage may be switched off
    }
  };

  const show = () => {
    const index = model.get("chosen");
    if (!choices[index]) return;
    inputs[index].checked = true;
    commit.disabled = false;
    reason.replaceChildren();
    reason.dataset.right = choices[index].right;
    add(reason, "b", { textContent: choices[index].right ? "Right. " : "Not quite. " });
    reason.append(choices[index].why);
  };
  const choose = (index) => {
    if (index < 0) return;
    model.set("chosen", index);
    model.save_changes();
    show();
  };
  const answer = () => {
    const index = inputs.findIndex((input) => input.checked);
    if (index < 0) return;
    choose(index);
    host.changed();
    inStorage((storage) => storage.setItem(key, choices[index].text));
  };
  form.addEventListener("change", () => {
    commit.disabled = false;
    if (isDeck) answer();
    else reason.replaceChildren();
  });
  commit.addEventListener("click", answer);
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    answer();
  });
  model.on("change:chosen", show);
  const earlier = inStorage((storage) => storage.getItem(key));
  if (model.get("chosen") < 0) choose(choices.findIndex(({ text }) => text === earlier));
  show();
}
