// Draws projected nodes and edges on a canvas.

export const GROUP_COLOURS = 7;
const LABEL_CHARACTERS = 26;
const EDGE_LABELS = 45;

export class Painter {
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
  }

  /** `focus` is the node under the pointer, or else the selected one: the rest fades behind its neighbours. */
  draw({ nodes, edges, selected, focus, camera }) {
    const { pen } = this;
    const style = getComputedStyle(this.canvas);
    const names = ["ink", "muted", "stage", "edge", "accent", "evidence", "c"];
    for (let n = 0; n < GROUP_COLOURS; n++) names.push(`c${n}`);
    this.colours = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]));
    this.family = style.fontFamily;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, camera.width, camera.height);

    const marked = !focus && nodes.some((it) => it.evidence);
    const lit = (node) => (focus ? node === focus || focus.neighbours.has(node) : !marked || node.evidence);
    const strong = (edge) =>
      focus ? edge.from === focus || edge.to === focus : edge.from.evidence && edge.to.evidence;
    const raised = edges.filter(strong);
    const { true: faint = [], false: plain = [] } = Object.groupBy(
      edges.filter((it) => !strong(it)),
      (it) => it.faint,
    );
    this.#web(faint, (focus ? 0.4 : 1) * Math.min(0.3, 5 / Math.sqrt(faint.length)));
    this.#edges(plain, this.colours.edge, focus ? 0.3 : 0.9);
    this.#edges(raised, focus ? this.colours.accent : this.colours.evidence, 0.6);
    const visible = nodes.filter(
      (it) => it.sx > -50 && it.sx < camera.width + 50 && it.sy > -20 && it.sy < camera.height,
    );
    for (const node of visible.toSorted((a, b) => lit(a) - lit(b) || b.depth - a.depth)) {
      this.#node(node, lit(node) || node.evidence, node === selected);
    }

    this.taken = visible.filter(lit).map((it) => [it.sx - it.size, it.sy - it.size, 2 * it.size, 2 * it.size]);
    const rank = (node) => (node === focus) * 1e9 + lit(node) * 1e8 + node.connections;
    for (const node of visible.toSorted((a, b) => rank(b) - rank(a))) this.#name(node, lit(node), node === focus);
    const described = focus || marked ? raised : edges;
    if (described.length <= EDGE_LABELS * Math.max(1, camera.zoom ** 2)) described.forEach((edge) => this.#verb(edge));
  }

  /** Faint lines can be thousands, so they are one path with no arrows. */
  #web(edges, alpha) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: this.colours.edge, globalAlpha: alpha, lineWidth: 1 / devicePixelRatio });
    pen.beginPath();
    for (const { from, to } of edges) {
      pen.moveTo(from.sx, from.sy);
      pen.lineTo(to.sx, to.sy);
    }
    pen.stroke();
  }

  #edges(edges, colour, alpha) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: colour, fillStyle: colour, globalAlpha: alpha, lineWidth: 1 });
    for (const { from, to, label } of edges) {
      const length = Math.hypot(to.sx - from.sx, to.sy - from.sy) || 1;
      const [dx, dy] = [(to.sx - from.sx) / length, (to.sy - from.sy) / length];
      const [x, y] = [to.sx - dx * (to.size + 2), to.sy - dy * (to.size + 2)];
      pen.setLineDash(label ? [] : [3, 3]);
      pen.beginPath();
      pen.moveTo(from.sx, from.sy);
      pen.lineTo(x, y);
      pen.stroke();
      pen.beginPath();
      pen.moveTo(x, y);
      pen.lineTo(x - 6 * dx + 2.5 * dy, y - 6 * dy - 2.5 * dx);
      pen.lineTo(x - 6 * dx - 2.5 * dy, y - 6 * dy + 2.5 * dx);
      pen.fill();
    }
    pen.setLineDash([]);
  }

  #node(node, lit, selected) {
    const { pen, colours } = this;
    const shape = (size, colour) => {
      pen.fillStyle = colour;
      pen.beginPath();
      pen.roundRect(node.sx - size, node.sy - size, 2 * size, 2 * size, node.kind === "class" ? size * 0.4 : size);
      pen.fill();
    };
    pen.globalAlpha = 1;
    if (selected || node.evidence) shape(node.size + 4.5, selected ? colours.ink : colours.evidence);
    shape(node.size + (selected || node.evidence ? 2 : 1), colours.stage);
    pen.globalAlpha = (lit ? 1 : 0.4) * Math.min(1, node.near ** 2);
    shape(node.size, colours[node.colour]);
    if (node.merged) shape(node.size * 0.36, colours.stage);
  }

  #name(node, lit, whole) {
    const { label, sx, sy, size } = node;
    const text =
      whole || label.length <= LABEL_CHARACTERS ? label : `${[...label].slice(0, LABEL_CHARACTERS - 1).join("")}…`;
    this.pen.font = `${whole || node.evidence ? 600 : 400} 12px ${this.family}`;
    this.pen.globalAlpha = lit ? 1 : 0.7;
    const gap = size + (whole || node.evidence ? 14 : 9);
    const side = gap + this.pen.measureText(text).width / 2 - 5;
    const write = ([x, y], always) =>
      this.#write(text, sx + x, sy + y, lit ? this.colours.ink : this.colours.muted, always);
    const places = [
      [0, gap],
      [0, -gap],
      [side, 0],
      [-side, 0],
    ];
    if (!places.some((place) => write(place, false)) && (whole || node.evidence)) write(places[0], true);
  }

  #verb({ from, to, label }) {
    this.pen.font = `11px ${this.family}`;
    this.pen.globalAlpha = 1;
    if (label) this.#write(label, (from.sx + to.sx) / 2, (from.sy + to.sy) / 2, this.colours.accent);
  }

  /** Writes the text if it covers nothing that is already there, and says whether it did. */
  #write(text, x, y, colour, always = false) {
    const { pen } = this;
    const width = pen.measureText(text).width + 6;
    const [left, top, height] = [x - width / 2, y - 7, 14];
    const covers = ([l, t, w, h]) => left < l + w && l < left + width && top < t + h && t < top + height;
    if (!always && this.taken.some(covers)) return false;
    this.taken.push([left, top, width, height]);
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3 });
    Object.assign(pen, { strokeStyle: this.colours.stage, fillStyle: colour });
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
    return true;
  }
}
