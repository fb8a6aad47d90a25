// Mouse, touch and keys on the map.

const TAP = 6; // pixels that a pointer may slip and still tap
const STEP = 48;

/**
 * Dragging pans, or draws a lasso with Shift or while `on.selecting()`. The wheel and pinching
 * zoom. `on` also has hover(x, y), tap(x, y, reach), trace(polygon) and select(polygon).
 */
export function gestures(surface, plot, on) {
  const pointers = new Map();
  let lasso = null, travelled = 0;
  const at = (event) => [event.offsetX, event.offsetY];

  surface.onpointerdown = (event) => {
    if (event.button) return;
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, at(event));
    travelled = pointers.size > 1 ? Infinity : 0;
    lasso = pointers.size === 1 && (event.shiftKey || on.selecting()) ? [at(event)] : null;
  };

  surface.onpointermove = (event) => {
    const [x, y] = at(event), before = pointers.get(event.pointerId);
    if (!before) return on.hover(x, y);
    pointers.set(event.pointerId, [x, y]);
    const right = x - before[0], down = y - before[1];
    travelled += Math.hypot(right, down);
    if (lasso) {
      lasso.push([x, y]);
      return on.trace(lasso);
    }
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      const gap = ([x, y]) => Math.max(Math.hypot(x - other[0], y - other[1]), 1);
      plot.zoomBy(gap([x, y]) / gap(before), (x + other[0]) / 2, (y + other[1]) / 2);
    }
    plot.pan(right / pointers.size, down / pointers.size);
  };

  surface.onpointerup = surface.onpointercancel = (event) => {
    if (!pointers.delete(event.pointerId)) return;
    on.trace(null);
    if (event.type === "pointercancel") return;
    if (travelled < TAP) on.tap(...at(event), event.pointerType === "touch" ? 28 : 14);
    else if (lasso) on.select(lasso);
    lasso = null;
  };

  surface.onpointerleave = () => on.hover(-Infinity, -Infinity);

  surface.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 16 : 1);
    plot.zoomBy(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), ...at(event));
  }, { passive: false });

  surface.onkeydown = (event) => {
    const { width, height } = plot;
    const action = {
      ArrowLeft: () => plot.pan(STEP, 0),
      ArrowRight: () => plot.pan(-STEP, 0),
      ArrowUp: () => plot.pan(0, STEP),
      ArrowDown: () => plot.pan(0, -STEP),
      "+": () => plot.zoomBy(1.5),
      "=": () => plot.zoomBy(1.5),
      "-": () => plot.zoomBy(1 / 1.5),
      "0": () => plot.look(0, 0, 1),
      Enter: () => on.tap(width / 2, height / 2, Infinity),
      s: () => on.select([[0, 0], [width, 0], [width, height], [0, height]]),
      Escape: () => on.select([]),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
}
