// Notes in which phase of a visit each function first ran, by the clock that ranks the first calls.

/** @type {typeof globalThis.trackPhases} */
// oxlint-disable-next-line no-unused-vars -- the script that follows this one calls it
function trackPhases(recordings) {
  /** A page that never stops calling new functions does not hold up the visit for longer. */
  const [MAX_FRAMES, MAX_REST_MS] = [30, 3000];
  /** A page that is not shown has no frames. */
  const FRAME_PATIENCE_MS = 500;
  const later = setTimeout.bind(globalThis);
  const nextFrame = globalThis.requestAnimationFrame?.bind(globalThis);
  const clock = (/** @type {Recording} */ { counters }) => new DataView(counters).getUint32(0, true);
  const called = () => [...recordings].reduce((sum, recording) => sum + clock(recording), 0);

  /** @type {Phase[]} */
  const begun = [];
  /**
   * The time on its clock at which each phase began, and the positions of the functions that ran as the page was left.
   * @type {WeakMap<Recording, { times: number[], leaving: Set<number> }>}
   */
  const marks = new WeakMap();
  /** @param {Recording} recording */
  const marksOf = (recording) => {
    const found = marks.get(recording) ?? { times: begun.map(() => 0), leaving: new Set() };
    marks.set(recording, found);
    return found;
  };

  // A page that is being left draws nothing, so what a frame runs is not needed then.
  let isDrawing = true;
  wrap(globalThis, "requestAnimationFrame", (call, [draw]) =>
    call(typeof draw === "function" ? (/** @type {number} */ time) => isDrawing && draw(time) : draw),
  );

  return {
    begin(phase) {
      for (const recording of recordings) marksOf(recording).times.push(clock(recording));
      begun.push(phase);
    },
    async rest(frames) {
      const deadline = performance.now() + MAX_REST_MS;
      for (let frame = 0, quiet = 0; quiet < frames && frame < MAX_FRAMES; frame++) {
        if (frame >= frames && performance.now() > deadline) break;
        const before = called();
        // The timer lets the site's own callbacks of that frame run first.
        await new Promise((resume) => (nextFrame(() => later(resume)), later(resume, FRAME_PATIENCE_MS)));
        quiet = called() === before ? quiet + 1 : 0;
      }
      return called();
    },
    noteLeaving() {
      // A function whose rank is cleared takes a new one at its next call.
      const ends = [...recordings].map((recording) => {
        const ranks = new Uint32Array(recording.counters, recording.layout.ranks, recording.layout.code.functions);
        const before = ranks.slice();
        ranks.fill(0);
        return () =>
          before.forEach((rank, position) => {
            if (ranks[position]) marksOf(recording).leaving.add(position);
            if (rank) ranks[position] = rank;
          });
      });
      return () => ends.forEach((end) => end());
    },
    functionsRun: called,
    stopDrawing: () => void (isDrawing = false),
    of(recording) {
      const { times, leaving } = marksOf(recording);
      return (position, rank) => (leaving.has(position) ? undefined : begun.findLast((_, at) => rank > times[at]));
    },
  };
}
