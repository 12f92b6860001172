// An interactive picture of a subgraph. It asks for a frame only while something moves.

import { h } from "../lib/dom.js";
import { Camera } from "./camera.js";
import { Layout } from "./layout.js";
import { joinLines } from "./lines.js";
import { GROUP_COLOURS, Painter } from "./painter.js";

const LAYOUT_MS = 7;
const STEPS_A_FRAME = 6;

export class Picture {
  canvas = h("canvas", { role: "img" });
  camera = new Camera();
  nodes = new Map();
  /** The topmost classes that have a colour, largest first. */
  groups = [];
  #layout = new Layout();
  #painter = new Painter(this.canvas);
  #selected = "";
  #hovered = null;
  /** The nodes that the camera keeps in view, until a person moves it. */
  #followed = null;
  #frame = 0;

  constructor({ select, expand }, signal) {
    const observer = new ResizeObserver(() => this.#resize());
    observer.observe(this.canvas);
    signal.addEventListener("abort", () => observer.disconnect());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw(), { signal });
    this.#listen(select, expand);
  }

  /** With `inPlace`, nodes that were there stay where they are. */
  show({ nodes, edges }, evidence, inPlace) {
    const place = (id) => (inPlace && this.nodes.get(id)) || { x: undefined, y: 0, z: 0 };
    const made = nodes.map((node) => {
      const { x, y, z } = place(node.id);
      const radius = 3.5 + 0.8 * Math.log2(1 + node.connections);
      const motion = { x, y, z, vx: 0, vy: 0, vz: 0, springs: 0 };
      return { ...node, ...motion, radius, evidence: evidence.has(node.id), neighbours: new Set() };
    });
    this.nodes = new Map(made.map((node) => [node.id, node]));
    this.#colour(made);
    this.#hovered = null;
    this.#layout.set(made, joinLines(edges, this.nodes), inPlace ? 0.4 : 1);
    if (!inPlace || this.#followed) this.fit();
    this.redraw();
  }

  select(id) {
    this.#selected = id;
    this.redraw();
  }

  /** Keeps in view one node's neighbourhood, or everything. */
  fit(id) {
    const centre = this.nodes.get(id);
    this.#followed = centre ? [centre, ...centre.neighbours] : [...this.nodes.values()];
    this.redraw();
  }

  magnify(factor, x, y) {
    this.#followed = null;
    this.camera.magnify(factor, x, y);
    this.redraw();
  }

  setSolid(solid) {
    this.#layout.setSolid(solid);
    Object.assign(this.camera, { yaw: solid ? 0.5 : 0, pitch: solid ? 0.3 : 0 });
    this.fit();
  }

  redraw() {
    this.canvas.ariaBusy = true;
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  #colour(nodes) {
    const grouped = Map.groupBy(nodes, (it) => it.group);
    grouped.delete("");
    const largest = [...grouped.keys()].sort((a, b) => grouped.get(b).length - grouped.get(a).length);
    this.groups = largest.slice(0, GROUP_COLOURS);
    for (const node of nodes) {
      const place = this.groups.indexOf(node.group);
      node.colour = place < 0 ? "c" : `c${place}`;
    }
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    Object.assign(this.camera, { width, height });
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    cancelAnimationFrame(this.#frame);
    this.#draw(); // at once, as resizing has wiped the canvas
  }

  #draw() {
    const [layout, camera, deadline] = [this.#layout, this.camera, performance.now() + LAYOUT_MS];
    this.#frame = 0;
    this.canvas.ariaBusy = false;
    if (!camera.width) return;
    for (let steps = 0; layout.moving && steps < STEPS_A_FRAME && performance.now() < deadline; steps++) {
      layout.step(camera.width / camera.height);
    }
    camera.project(layout.nodes);
    const travelling = this.#followed && camera.approach(this.#followed, 0.25);
    const selected = this.nodes.get(this.#selected);
    this.#painter.draw({
      nodes: layout.nodes,
      edges: layout.edges,
      selected,
      focus: this.#hovered ?? selected,
      camera,
    });
    if (layout.moving || travelling) this.redraw();
  }

  #at({ offsetX, offsetY }) {
    const gap = (node) => Math.hypot(node.sx - offsetX, node.sy - offsetY) - node.size;
    return this.#layout.nodes.filter((node) => gap(node) < 5).sort((a, b) => gap(a) - gap(b))[0] ?? null;
  }

  #listen(select, expand) {
    const { canvas } = this;
    let press = null;
    let pressed = null;
    canvas.onpointerdown = (event) => {
      // The first click opens the card, which shifts the picture: the second must not be hit-tested again.
      const again = event.timeStamp - pressed?.at < 400 && Math.hypot(event.x - pressed.x, event.y - pressed.y) < 5;
      press = pressed = { node: again ? pressed.node : this.#at(event), x: event.x, y: event.y, at: event.timeStamp };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => (press ? this.#drag(press, event) : this.#hover(this.#at(event)));
    canvas.onpointerleave = () => this.#hover(null);
    canvas.onpointerup = canvas.onpointercancel = () => {
      if (press && !press.dragged) select(press.node?.id);
      if (press?.node) press.node.held = false;
      press = null;
    };
    canvas.ondblclick = () => pressed.node && expand(pressed.node.id);
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.magnify(Math.exp(-event.deltaY / 500), event.offsetX, event.offsetY);
    };
  }

  #hover(node) {
    if (node === this.#hovered) return;
    this.#hovered = node;
    this.canvas.style.cursor = node ? "pointer" : "";
    this.redraw();
  }

  #drag(press, { x, y, shiftKey }) {
    const [dx, dy, { node }] = [x - press.x, y - press.y, press];
    if (!press.dragged && Math.hypot(dx, dy) < 4) return;
    Object.assign(press, { x, y, dragged: true });
    this.#followed = null;
    if (this.#layout.solid && !shiftKey) this.camera.turn(dx, dy);
    else if (this.#layout.solid || !node) this.camera.pan(dx, dy);
    else {
      Object.assign(node, { x: node.x + dx / this.camera.zoom, y: node.y + dy / this.camera.zoom, held: true });
      this.#layout.heat = Math.max(this.#layout.heat, 0.05);
    }
    this.redraw();
  }
}
