// Divides a rectangle into tiles that are as square as their weights allow.

/** `weights` come largest first. Returns { x, y, width, height } for each. */
export function treemap(weights, width, height) {
  const sum = (values) => values.reduce((a, b) => a + b, 0);
  const scale = (width * height) / sum(weights);
  const areas = weights.map((weight) => weight * scale);
  const tiles = [];
  let [x, y] = [0, 0];
  while (tiles.length < areas.length) {
    const upright = width - x >= height - y;
    const side = upright ? height - y : width - x;
    const strip = (count) => areas.slice(tiles.length, tiles.length + count);
    // Labels are wide, so the best tile is a little wider than it is tall.
    const skew = (count) => {
      const square = (sum(strip(count)) / side) ** 2;
      return Math.max(
        ...strip(count).map((area) => Math.abs(Math.log((upright ? square / area : area / square) / 1.5))),
      );
    };
    let count = 1;
    while (tiles.length + count < areas.length && skew(count + 1) <= skew(count)) count++;
    const thickness = sum(strip(count)) / side;
    let along = 0;
    for (const length of strip(count).map((area) => area / thickness)) {
      tiles.push(
        upright
          ? { x, y: y + along, width: thickness, height: length }
          : { x: x + along, y, width: length, height: thickness },
      );
      along += length;
    }
    if (upright) x += thickness;
    else y += thickness;
  }
  return tiles;
}
