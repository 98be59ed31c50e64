// All files are cached, the page too. The visitor returns while the host takes requests and never answers.
import { SITE_WITH_MAIN } from "../shared.mjs";

export default {
  split: "must",
  site: SITE_WITH_MAIN,
  host: { cache: () => "max-age=3600" },
  async steps({ open, leave, later, host }) {
    const first = await open();
    await host.quiet(1000);
    await leave();
    host.wait = () => new Promise(() => {});
    return [first, await open(), await later()];
  },
  gives: [11, 11, 111],
};
