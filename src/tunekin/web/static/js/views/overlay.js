// What lies over the map's points: captions, rings and the lasso. It redraws without them.

import { cssColour } from "./shades.js";

export function drawOverlay(canvas, plot, { captions, rings, lasso }) {
  if (canvas.width !== plot.canvas.width) canvas.width = plot.canvas.width;
  if (canvas.height !== plot.canvas.height) canvas.height = plot.canvas.height;
  const context = canvas.getContext("2d"), ink = cssColour("ink");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  context.lineJoin = "round";

  context.font = `italic 600 16px ${cssColour("serif")}`;
  context.textAlign = "center";
  [context.lineWidth, context.strokeStyle, context.fillStyle] = [5, cssColour("surface"), ink];
  const taken = [];
  for (const { name, index } of captions) {
    const half = context.measureText(name).width / 2 + 6;
    const x = plot.screenX[index], y = plot.screenY[index] - plot.radius - 5;
    const clear = (other) =>
      Math.abs(other.x - x) > other.half + half || Math.abs(other.y - y) > 20;
    if (x < half || x > plot.width - half || !taken.every(clear)) continue;
    taken.push({ x, y, half });
    context.strokeText(name, x, y);
    context.fillText(name, x, y);
  }

  [context.lineWidth, context.strokeStyle] = [2, ink];
  for (const index of rings.filter((index) => index >= 0)) {
    context.beginPath();
    context.arc(plot.screenX[index], plot.screenY[index], plot.radius + 4, 0, 2 * Math.PI);
    context.stroke();
  }

  if (!lasso) return;
  context.beginPath();
  lasso.forEach(([x, y]) => context.lineTo(x, y));
  context.closePath();
  context.setLineDash([5, 5]);
  context.stroke();
  context.globalAlpha = 0.07;
  context.fill();
}
