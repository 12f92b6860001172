// From a subgraph's edges to the lines of its picture.

const KEPT_A_NODE = 2;
const SPARSE = 2;

/**
 * One line for all the edges from one node to another. A line with no label is a step of the hierarchy.
 * Fills in each node's `neighbours`, and `springs`: how many lines hold it in place.
 */
export function joinLines(edges, nodes) {
  const between = edges.filter((it) => it.subject !== it.object);
  const lines = [...Map.groupBy(between, (it) => `${it.subject}\0${it.object}`).values()].map((alike) => {
    const [from, to] = [nodes.get(alike[0].subject), nodes.get(alike[0].object)];
    from.neighbours.add(to);
    to.neighbours.add(from);
    const labels = new Set(alike.map((it) => it.label).filter(Boolean));
    return { from, to, label: [...labels].slice(0, 2).join(", "), weight: alike.length, faint: false };
  });
  if (lines.length > SPARSE * nodes.size) thin(lines);
  for (const { from, to } of lines.filter((it) => !it.faint)) {
    from.springs++;
    to.springs++;
  }
  return lines;
}

/** Hubs all touch each other, and would be laid out as one ball. Only each node's closest ties pull; the rest fade. */
function thin(lines) {
  const closeness = ({ from, to, label, weight }) =>
    (label ? weight : 8) / Math.sqrt(from.neighbours.size * to.neighbours.size);
  const kept = new Map();
  for (const line of lines.toSorted((a, b) => closeness(b) - closeness(a))) {
    const [m, n] = [kept.get(line.from) ?? 0, kept.get(line.to) ?? 0];
    line.faint = Math.min(m, n) > 0 && Math.max(m, n) >= KEPT_A_NODE;
    if (!line.faint) kept.set(line.from, m + 1).set(line.to, n + 1);
  }
}
