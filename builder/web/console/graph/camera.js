// From the layout's space to the screen. In two dimensions it is the same projection, seen head-on.

const DISTANCE = 1600;
const MARGIN = { x: 70, y: 100 };
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

export class Camera {
  x = 0;
  y = 0;
  zoom = 1;
  yaw = 0;
  pitch = 0;
  width = 0;
  height = 0;

  /** Sets each node's `u` and `v` before panning and zooming, its `sx`, `sy` and `size` after, and its `depth`. */
  project(nodes) {
    const [cy, sy, cp, sp] = [Math.cos(this.yaw), Math.sin(this.yaw), Math.cos(this.pitch), Math.sin(this.pitch)];
    for (const node of nodes) {
      const away = node.z * cy - node.x * sy;
      node.depth = node.y * sp + away * cp;
      node.near = DISTANCE / Math.max(300, DISTANCE + node.depth);
      node.u = (node.x * cy + node.z * sy) * node.near;
      node.v = (node.y * cp - away * sp) * node.near;
      node.sx = (node.u - this.x) * this.zoom + this.width / 2;
      node.sy = (node.v - this.y) * this.zoom + this.height / 2;
      node.size = Math.max(2.5, node.radius * node.near * this.zoom ** 0.4);
    }
  }

  /** Moves part of the way towards showing these nodes, and says whether there is further to go. */
  approach(nodes, share) {
    if (!nodes.length) return false;
    const [us, vs] = [nodes.map((it) => it.u), nodes.map((it) => it.v)];
    const [left, right, top, bottom] = [Math.min(...us), Math.max(...us), Math.min(...vs), Math.max(...vs)];
    const fits = [(this.width - 2 * MARGIN.x) / (right - left), (this.height - 2 * MARGIN.y) / (bottom - top)];
    const zoom = clamp(Math.min(...fits), 0.08, 2.4);
    const [dx, dy, dzoom] = [(left + right) / 2 - this.x, (top + bottom) / 2 - this.y, zoom - this.zoom];
    this.x += dx * share;
    this.y += dy * share;
    this.zoom += dzoom * share;
    return Math.hypot(dx, dy) * zoom > 0.5 || Math.abs(dzoom) > 0.002;
  }

  pan(dx, dy) {
    this.x -= dx / this.zoom;
    this.y -= dy / this.zoom;
  }

  turn(dx, dy) {
    this.yaw -= dx / 200;
    this.pitch = clamp(this.pitch + dy / 200, -1.5, 1.5);
  }

  /** The point under (x, y) stays where it is. */
  magnify(factor, x = this.width / 2, y = this.height / 2) {
    this.pan(this.width / 2 - x, this.height / 2 - y);
    this.zoom = clamp(this.zoom * factor, 0.08, 8);
    this.pan(x - this.width / 2, y - this.height / 2);
  }
}
