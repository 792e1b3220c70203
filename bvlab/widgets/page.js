// Stands in for Jupyter in a plain page, where there is never a kernel.
function inPage(state, el) {
  const listeners = [];
  const model = {
    get: (name) => state[name],
    set(name, value) {
      state[name] = value;
      for (const [event, listener] of listeners) if (event === `change:${name}`) listener();
    },
    save_changes() {},
    on: (event, listener) => listeners.push([event, listener]),
  };
  const wake = "To use this, download the notebook and run it.";
  return { model, el, host: { isAwake: () => false, onChange() {}, changed() {}, wake, place: location.pathname } };
}
