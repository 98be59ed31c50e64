// Each module is redirected to the folder of the current release, and old folders stay. A deploy comes before the rest.
import { NEXT_APP, SITE_WITH_MAIN } from "../shared.mjs";

export default {
  split: "may",
  site: SITE_WITH_MAIN,
  next: { "app.wasm": NEXT_APP },
  async steps({ open, later, host }) {
    let release = "site";
    const deployed = Promise.withResolvers();
    host.wait = (path) => path.includes(".rest-") && deployed.promise;
    host.refuse = (path) => /^\/[^/]*\.wasm$/.test(path) && [302, { location: `/${release}${path}` }];
    host.route = (path) => {
      const [, folder, file] = path.match(/^\/(site|next)(\/.*)/) ?? [];
      return folder && host.releases[folder] + file;
    };
    const first = await open();
    release = "next";
    host.deploy();
    deployed.resolve();
    return [first, await later()];
  },
  gives: [11, 111],
};
