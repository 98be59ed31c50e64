// Forces a full collection in any engine, with no flag: it allocates until an object that nothing holds is gone.

/** @type {typeof globalThis.collectGarbage} */
// oxlint-disable-next-line no-unused-vars -- the script that follows this one calls it
async function collectGarbage() {
  const [BALLAST_BYTES, MAX_BALLAST, MAX_STEPS] = [32 << 20, 16, 150];
  // A collection that was under way may spare what has died since it began, so it takes two.
  for (let round = 0; round < 2; round++) {
    let isGone = false;
    const registry = new FinalizationRegistry(() => (isGone = true));
    registry.register({}, 0, registry);
    /** @type {ArrayBuffer[]} */
    const ballast = [];
    // oxlint-disable-next-line no-unmodified-loop-condition -- the registry sets it
    for (let step = 0; !isGone; step++) {
      if (step === MAX_STEPS) return false;
      // No page of it is touched, so it takes no real memory.
      ballast[step % MAX_BALLAST] = new ArrayBuffer(BALLAST_BYTES);
      await new Promise((resume) => setTimeout(resume, 5));
    }
    registry.unregister(registry);
  }
  return true;
}
