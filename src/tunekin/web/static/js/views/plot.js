// Draws the map's points, and converts between the map and the screen.

const SMOOTH_POINTS = 3000; // Up to here points are antialiased; beyond, they are written as pixels.
const MARGIN = 28, MOST_ZOOM = 300, MOST_STRETCH = { x: 1.6, y: 5 };

export class Plot {
  points = { x: [], y: [], shades: [] };
  /** "#rrggbb" for each shade, from -1 up. */
  colours = [];
  /** A mark for each point, or null: the points without one are drawn like shade -1. */
  lit = null;
  centre = { x: 0, y: 0 };
  zoom = 1;
  radius = 1;
  #bounds = { left: -1, right: 1, top: -1, bottom: 1 };
  #frame = 0;
  #image;

  /** `ondraw` follows each drawing, for what lies over the points. */
  constructor(canvas, ondraw) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d");
    this.ondraw = ondraw;
    this.width = this.height = 1;
  }

  setPoints(points, order) {
    this.points = points;
    this.order = order;
    this.screenX = new Float32Array(order.length);
    this.screenY = new Float32Array(order.length);
    const least = (values) => values.reduce((a, b) => Math.min(a, b), -1);
    const most = (values) => values.reduce((a, b) => Math.max(a, b), 1);
    const { x, y } = points;
    this.#bounds = { left: least(x), right: most(x), top: least(y), bottom: most(y) };
    this.redraw();
  }

  resize(width, height) {
    [this.width, this.height] = [width, height];
    this.canvas.width = Math.max(1, Math.round(width * devicePixelRatio));
    this.canvas.height = Math.max(1, Math.round(height * devicePixelRatio));
    this.#image = null;
    if (this.order) this.draw();
  }

  /** The map's long side follows the screen's. */
  get #upright() {
    return this.height > this.width;
  }

  /** Screen pixels for one unit of the map, along x and y. It stretches to fill the screen. */
  get #scale() {
    const { left, right, top, bottom } = this.#bounds;
    const [long, short] = this.#upright ? [this.height, this.width] : [this.width, this.height];
    const x = Math.max(long - 2 * MARGIN, 1) / (right - left);
    const y = Math.max(short - 2 * MARGIN, 1) / (bottom - top);
    return {
      x: this.zoom * Math.min(x, MOST_STRETCH.x * y),
      y: this.zoom * Math.min(y, MOST_STRETCH.y * x),
    };
  }

  pan(right, down) {
    const [alongX, alongY] = this.#upright ? [down, right] : [right, down];
    const within = (value, low, high) => Math.min(Math.max(value, low), high);
    const bounds = this.#bounds, scale = this.#scale;
    this.centre.x = within(this.centre.x - alongX / scale.x, bounds.left, bounds.right);
    this.centre.y = within(this.centre.y - alongY / scale.y, bounds.top, bounds.bottom);
    this.redraw();
  }

  /** Zooms by a factor, and keeps what is at (x, y) on the screen there. */
  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const before = this.zoom;
    this.zoom = Math.min(Math.max(before * factor, 0.8), MOST_ZOOM);
    const shift = 1 - this.zoom / before;
    this.pan((x - this.width / 2) * shift, (y - this.height / 2) * shift);
  }

  look(x, y, zoom) {
    [this.centre, this.zoom] = [{ x, y }, zoom];
    this.redraw();
  }

  /** The index of the point nearest to a place on the screen, or -1 if none is within reach. */
  nearest(x, y, reach) {
    let best = -1, least = reach ** 2;
    for (let index = 0; index < this.order.length; index++) {
      const square = (this.screenX[index] - x) ** 2 + (this.screenY[index] - y) ** 2;
      if (square < least) [best, least] = [index, square];
    }
    return best;
  }

  /** The indices of the points inside a polygon of [x, y] on the screen. */
  inside(polygon) {
    if (this.#frame) this.draw(); // A key may have moved the map since the last frame.
    // Filling the polygon once is far quicker than testing each point against each edge.
    const width = Math.ceil(this.width), height = Math.ceil(this.height);
    const mask = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
    polygon.forEach(([x, y]) => mask.lineTo(x, y));
    mask.fill();
    const { data } = mask.getImageData(0, 0, width, height);
    return this.visible.filter((index) =>
      data[4 * (Math.floor(this.screenY[index]) * width + Math.floor(this.screenX[index])) + 3]
    );
  }

  redraw() {
    this.#frame ||= requestAnimationFrame(() => this.draw());
  }

  draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    if (!this.order) return;
    this.#project();
    const room = Math.sqrt(this.width * this.height / Math.max(this.visible.length, 1));
    this.radius = Math.min(Math.max(0.15 * room, 0.6), 6.5);
    if (this.visible.length > SMOOTH_POINTS) this.#drawPixels();
    else this.#drawDiscs();
    this.ondraw();
  }

  #project() {
    const { order, screenX, screenY, width, height } = this, scale = this.#scale;
    const [across, down] = this.#upright ? ["y", "x"] : ["x", "y"];
    const scaleX = scale[across], scaleY = scale[down];
    const xs = this.points[across], left = width / 2 - this.centre[across] * scaleX;
    const ys = this.points[down], top = height / 2 - this.centre[down] * scaleY;
    const visible = new Uint32Array(order.length);
    let count = 0;
    for (let place = 0; place < order.length; place++) {
      const index = order[place];
      const x = screenX[index] = left + xs[index] * scaleX;
      const y = screenY[index] = top + ys[index] * scaleY;
      if (x >= 0 && x < width && y >= 0 && y < height) visible[count++] = index;
    }
    this.visible = visible.subarray(0, count);
  }

  #colour(index) {
    return this.lit && !this.lit[index] ? 0 : this.points.shades[index] + 1;
  }

  #drawDiscs() {
    const { context } = this;
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    context.globalAlpha = 0.9;
    for (const index of this.visible) {
      context.fillStyle = this.colours[this.#colour(index)];
      context.beginPath();
      context.arc(this.screenX[index], this.screenY[index], this.radius, 0, 2 * Math.PI);
      context.fill();
    }
  }

  #drawPixels() {
    const { width, height } = this.canvas, { visible, screenX, screenY } = this;
    this.#image ??= new ImageData(width, height);
    const pixels = new Uint32Array(this.#image.data.buffer).fill(0);
    const bytes = this.colours.flatMap((hex) =>
      `${hex}ff`.match(/\w\w/g).map((pair) => parseInt(pair, 16))
    );
    const colours = new Uint32Array(Uint8Array.from(bytes).buffer);
    const ratio = devicePixelRatio, radius = this.radius * ratio, edge = Math.floor(radius);
    const disc = [];
    for (let down = -edge; down <= edge; down++) {
      for (let right = -edge; right <= edge; right++) {
        if (Math.hypot(right, down) <= radius) disc.push(down * width + right);
      }
    }
    for (let place = 0; place < visible.length; place++) {
      const index = visible[place];
      const x = screenX[index] * ratio | 0, y = screenY[index] * ratio | 0;
      if (x < edge || x >= width - edge || y < edge || y >= height - edge) continue;
      const colour = colours[this.#colour(index)], middle = y * width + x;
      for (let part = 0; part < disc.length; part++) pixels[middle + disc[part]] = colour;
    }
    this.context.putImageData(this.#image, 0, 0);
  }
}
