// A visitor has the plain site, comes back to an optimized release, and comes back to a third when the first files
// have left the cache. The loader has a tag.
import withTag from "./cached-by-exact-name-tag.mjs";

export default {
  ...withTag,
  host: { cache: (path) => (path === "/" ? "no-cache" : "max-age=20") },
  async steps({ open, leave, later, host, sleep }) {
    const values = [];
    for (const [folder, pause] of [[host.plain.site, 8000], [host.releases.next, 13000]]) {
      host.deploy(folder);
      values.push(await open());
      await leave();
      await sleep(pause);
    }
    host.deploy(host.releases.site);
    return [...values, await open(), await later()];
  },
  gives: [11, 11, 11, 111],
};
