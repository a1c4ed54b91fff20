import { createHash } from 'node:crypto';

/** Choices that depend on the seed alone. They are hashed, so that neighbouring seeds have nothing in common. */
export function seeded(seed) {
  let draws = 0;
  const fraction = () => createHash('sha256').update(`${seed}/${draws++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    chance: (share) => fraction() < share,
    pick: (list) => list[Math.floor(fraction() * list.length)],
    shuffle: (list) =>
      list
        .map((item) => ({ item, rank: fraction() }))
        .sort((a, b) => a.rank - b.rank)
        .map(({ item }) => item),
  };
}
