// Turns the scripts before this one into the module that anywidget expects.
const WIDGET_STATE = "application/vnd.jupyter.widget-state+json";
let backing; // the model that anywidget wraps, which knows whether its kernel is still there

// JupyterLab saves widgets only if a setting says so, and then keeps those of every earlier run.
// This saves just those that the notebook shows.
function saveWithNotebook(manager) {
  if (!manager?.context?.saveState || manager.savesBvlab) return;
  manager.savesBvlab = true;
  manager.context.saveState.connect(({ model: notebook }, stage) => {
    if (stage !== "started") return;
    // It would leave out those whose kernel has gone, though a reader can still use them.
    const asleep = [...(manager._modelsSync?.values() ?? [])].filter((model) => !model.comm_live);
    for (const model of asleep) model._comm_live = true;
    const saved = manager.get_state_sync({ drop_defaults: true });
    for (const model of asleep) model._comm_live = false;
    const known = { ...notebook.getMetadata("widgets")?.[WIDGET_STATE]?.state, ...saved.state };
    const state = {};
    const keep = (holder) => {
      for (const [, id] of JSON.stringify(holder).matchAll(/(?:"model_id":"|IPY_MODEL_)(\w+)/g)) {
        if (known[id] && !state[id]) keep((state[id] = known[id]));
      }
    };
    keep(notebook.toJSON().cells);
    notebook.setMetadata("widgets", { [WIDGET_STATE]: { ...saved, state } });
  });
}

export default {
  initialize({ model }) {
    saveWithNotebook(model.widget_manager);
    backing = Promise.resolve(model.widget_manager?.get_model?.(model.get("own_id"))).catch(() => null);
    // If a page stalls for two seconds as it loads, anywidget drops all that the kernel sends after.
    backing.then((real) => {
      const receive = real && Object.getPrototypeOf(Object.getPrototypeOf(real))._handle_comm_msg;
      if (receive) real.comm?.on_msg(receive.bind(real));
    });
  },
  render({ model, el }) {
    // JupyterLab would use these keys to move between cells. Shift+Enter still reaches it.
    el.addEventListener("keydown", (event) => {
      const plain = !(event.shiftKey || event.ctrlKey || event.metaKey || event.altKey);
      if (plain && /^(Arrow\w+|Page\w+|Home|End|Enter| )$/.test(event.key)) event.stopPropagation();
    });
    el.dataset.lmSuppressShortcuts = "true";
    const context = model.widget_manager?.context;
    let real;
    const host = {
      isAwake: () => real?.comm_live !== false,
      onChange(listener) {
        backing.then((found) => listener((real = found)));
        model.on("comm_live_update", listener);
      },
      changed: () => context?.model && (context.model.dirty = true),
      wake: "To wake this, choose Run > Run All Cells.",
      place: context?.path,
    };
    render({ model, el, host });
  },
};
