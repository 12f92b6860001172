// Writes one frame's labels, each where it covers nothing that came before it.

const CELL = 4;
const HEIGHT = 14;

export class Labels {
  constructor(pen, { width, height }, halo) {
    this.pen = Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3 });
    pen.strokeStyle = halo;
    [this.columns, this.rows] = [Math.ceil(width / CELL), Math.ceil(height / CELL)];
    this.taken = new Uint8Array(this.columns * this.rows);
  }

  /** Keeps later labels off a box, given by its centre. */
  reserve(x, y, width, height) {
    this.#some(x, y, width, height, (cell) => void (this.taken[cell] = 1));
  }

  /** Tries each centre that `places(width)` gives. With `always`, it falls back on the first. */
  write(text, places, always = false) {
    const width = this.pen.measureText(text).width + 6;
    const centres = places(width);
    const free = centres.find(([x, y]) => !this.#some(x, y, width, HEIGHT, (cell) => this.taken[cell]));
    if (!free && !always) return;
    const [x, y] = free ?? centres[0];
    this.reserve(x, y, width, HEIGHT);
    this.pen.strokeText(text, x, y);
    this.pen.fillText(text, x, y);
  }

  #some(x, y, width, height, test) {
    const edge = (at, most) => Math.min(most, Math.max(0, Math.round(at / CELL)));
    const [left, right] = [edge(x - width / 2, this.columns), edge(x + width / 2, this.columns)];
    for (let row = edge(y - height / 2, this.rows), last = edge(y + height / 2, this.rows); row < last; row++) {
      for (let column = left; column < right; column++) if (test(row * this.columns + column)) return true;
    }
    return false;
  }
}
