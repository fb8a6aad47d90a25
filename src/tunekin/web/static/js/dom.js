// Builds elements. Strings only ever become text nodes, so a title cannot be taken for markup.

/** `h("a.button.primary", { href, onclick }, "Text")`. Names that start "--" are CSS variables. */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined || value === null) continue;
    if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name.includes("-") || name === "list") element.setAttribute(name, value);
    else element[name] = value;
  }
  return fill(element, ...children);
}

/** Replaces an element's children. Arrays are flattened; false, 0, "" and null are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** Redraws, and gives the focus back to the element that has the same `data-focus`. */
export function keepingFocus(container, redraw) {
  const active = container.contains(document.activeElement) && document.activeElement;
  redraw();
  if (!active || document.activeElement === active) return;
  const twin = container.querySelector(
    `[data-focus="${CSS.escape(active.getAttribute("data-focus"))}"]`,
  );
  container.tabIndex = -1;
  (twin ?? container).focus({ preventScroll: !twin });
}

/** Calls `actions[key]` for plain key presses outside text fields, until `signal` aborts. */
export function shortcuts(actions, signal) {
  document.addEventListener("keydown", (event) => {
    const typing = document.activeElement.matches(
      "input:not([type=range], [type=checkbox]), select",
    );
    if (typing || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    // On some layouts the digits need Shift, so they also go by their place.
    const action = actions[event.key.toLowerCase()] ?? actions[event.code.replace("Digit", "")];
    if (action && action(event) !== false) event.preventDefault();
  }, { signal });
}

/** Wraps `work(signal, ...)` so that each call aborts the one before it, as `outer` does. */
export function latest(work, outer) {
  let running;
  return (...parameters) => {
    running?.abort();
    running = new AbortController();
    return work(AbortSignal.any([running.signal, outer]), ...parameters);
  };
}
