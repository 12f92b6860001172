// A force layout in two or three dimensions. It cools and stops, so a picture at rest costs nothing.

const COOLING = 0.975;
const COLD = 0.01;
const REPULSION = 130;
const REACH = 500 ** 2;
const SPRING_LENGTH = 30;
const GRAVITY = 0.07;
const DAMPING = 0.6;

export class Layout {
  nodes = [];
  edges = [];
  heat = 0;
  solid = false;

  get moving() {
    return this.heat > COLD;
  }

  /** A node that has no place yet starts beside a neighbour that has, or else on a spiral. */
  set(nodes, edges, heat) {
    Object.assign(this, { nodes, edges, heat });
    for (const [place, node] of nodes.entries()) {
      if (node.x !== undefined) continue;
      const anchor = [...node.neighbours].find((it) => it.x !== undefined);
      const [radius, angle] = [anchor ? SPRING_LENGTH : 24 * Math.sqrt(place), place * 2.39996];
      node.x = (anchor?.x ?? 0) + radius * Math.cos(angle);
      node.y = (anchor?.y ?? 0) + radius * Math.sin(angle);
      node.z = this.solid ? (anchor?.z ?? 0) + radius * Math.sin(place) : 0;
    }
  }

  setSolid(solid) {
    Object.assign(this, { solid, heat: 0.8 });
    this.nodes.forEach((node, place) => Object.assign(node, { z: solid ? 200 * Math.sin(place) : 0, vz: 0 }));
  }

  /** `aspect` is the picture's width over its height, which the nodes should fill. */
  step(aspect) {
    this.#repel();
    this.#attract();
    const stretch = this.solid ? 1 : Math.min(1.6, Math.max(0.6, aspect)) ** 0.45;
    for (const node of this.nodes) {
      const pull = GRAVITY * this.heat * (node.springs ? 1 : 1.8);
      node.vx = (node.vx - (node.x * pull) / stretch) * DAMPING;
      node.vy = (node.vy - node.y * pull * stretch) * DAMPING;
      node.vz = (node.vz - node.z * pull) * DAMPING;
      if (node.held) continue;
      node.x += node.vx;
      node.y += node.vy;
      node.z += node.vz;
    }
    this.heat *= COOLING;
  }

  /** Every pair: half a million for the largest picture, hence the flat arrays. */
  #repel() {
    const { nodes } = this;
    const [x, y, z] = ["x", "y", "z"].map((axis) => Float64Array.from(nodes, (node) => node[axis]));
    // Evidence always has its name written, and needs the room.
    const charge = Float64Array.from(nodes, (node) => Math.sqrt(REPULSION * this.heat) * (node.evidence ? 1.7 : 1));
    const [vx, vy, vz] = [x, y, z].map(() => new Float64Array(nodes.length));
    for (let i = 1; i < nodes.length; i++) {
      for (let j = 0; j < i; j++) {
        const dx = x[i] - x[j];
        const dy = y[i] - y[j];
        const dz = z[i] - z[j];
        const square = dx * dx + dy * dy + dz * dz;
        if (square > REACH) continue;
        const push = (charge[i] * charge[j]) / (square + 50);
        vx[i] += dx * push;
        vy[i] += dy * push;
        vz[i] += dz * push;
        vx[j] -= dx * push;
        vy[j] -= dy * push;
        vz[j] -= dz * push;
      }
    }
    for (const [i, node] of nodes.entries()) {
      node.vx += vx[i];
      node.vy += vy[i];
      node.vz += vz[i];
    }
  }

  #attract() {
    for (const { from, to, faint } of this.edges) {
      if (faint) continue;
      const [dx, dy, dz] = [to.x - from.x, to.y - from.y, to.z - from.z];
      const length = Math.hypot(dx, dy, dz) || 1;
      // A spring between two hubs is weak, and the end with fewer neighbours does most of the moving.
      const [m, n] = [from.springs, to.springs];
      const rest = SPRING_LENGTH + from.radius + to.radius + 3 * Math.sqrt(m + n);
      const pull = (((length - rest) / length) * this.heat * 0.7) / Math.min(m, n);
      const [near, far] = [(pull * n) / (m + n), (pull * m) / (m + n)];
      from.vx += dx * near;
      from.vy += dy * near;
      from.vz += dz * near;
      to.vx -= dx * far;
      to.vy -= dy * far;
      to.vz -= dz * far;
    }
  }
}
